import type { Store } from "../shared/db/store.js";
import { STAGE_COLLECTIONS, STAGES } from "../shared/domain/stages.js";
import { InputError } from "../shared/runtime/errors.js";
import type { Declaration } from "./declarations.js";
import { forwardSniffer } from "./forward.js";
import { patrolSniffer } from "./patrol/patrol.js";
import type { Sniffer } from "./sniffer.js";
import type { Declarations } from "./sniffers-file.js";
import { readChannel } from "./sources/channel.js";
import { readCollection } from "./sources/collection.js";
import { readFiles } from "./sources/files.js";
import { feedingSniffer } from "./sources/source-pass.js";
import { within } from "./timeout.js";

interface RunOptions {
  daemon: boolean;
  /** Ends a long pass over an outside source after the batch in hand. */
  signal?: AbortSignal;
}

/** The named sniffers, enabled or not; with no names, all that are enabled. Throws `InputError`. */
export function chooseSniffers(declarations: Declarations, names: string[] = []): Declarations {
  if (names.length === 0) return new Map([...declarations].filter(([, { enabled }]) => enabled));
  return new Map(
    names.map((name) => {
      const declared = declarations.get(name.toLowerCase());
      if (declared) return [name.toLowerCase(), declared];
      throw new InputError(
        `There is no sniffer "${name}". There are: ${[...declarations.keys()].join(", ")}.`,
      );
    }),
  );
}

export function configuredSniffers(store: Store, chosen: Declarations, options: RunOptions): Sniffer[] {
  return [...chosen].map(([name, declared]) => ({ ...snifferOf(store, declared, options), name }));
}

function snifferOf(
  store: Store,
  declared: Declaration,
  { daemon, signal }: RunOptions,
): Omit<Sniffer, "name"> {
  if (declared.source === "file") return feedingSniffer(store, declared, readFiles, signal);
  if (declared.source === "collection") return feedingSniffer(store, declared, readCollection, signal);
  if (declared.source === "channel") return feedingSniffer(store, declared, readChannel, signal);
  const stage = STAGES.find((each) => STAGE_COLLECTIONS[each].source === declared.source);
  const sniffer =
    stage && declared.source !== "patrol"
      ? forwardSniffer(store, stage, {
          daemon,
          filter: declared.filter,
          batchSize: declared.batch_size,
          streamLimit: declared.stream_limit,
        })
      : patrolSniffer(store);
  return { ...sniffer, pass: () => within(declared.timeout_s, sniffer.pass()) };
}
