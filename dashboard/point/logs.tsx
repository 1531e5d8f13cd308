import type { Provenance } from "../../grids/status/provenance.js";
import type { Json } from "../../shared/api/schemas.js";
import { entryPath, filePath, SPECTRUM_FILE } from "../api/paths.js";
import { download, request } from "../api/request.js";
import { useAnswer, useOnce } from "../api/use-answer.js";
import { choose, useChoices } from "../shell/address.js";
import { Action } from "../widgets/action.js";
import { Awaited, Card } from "../widgets/card.js";
import { useChosenAttempt } from "./attempts.js";
import { fileNameOf } from "./file-name.js";

/** A browser takes seconds to lay out more. */
const SHOWN_CHARACTERS = 200_000;
/** The built-in engine has no inputs or logs, and its scenes are empty. */
const EMPTY_ZIP_BYTES = 22;

export function Logs({ provenance }: { provenance: Json<Provenance> }) {
  const { rec_id, params, model, spectrum } = provenance;
  const choices = useChoices();
  const stored = [...model.files, ...(spectrum?.files ?? [])].filter(
    ({ length }) => length > EMPTY_ZIP_BYTES,
  );
  const scenes = [
    ...model.attempts.map(({ scene, step }, i) => ({ name: scene, title: `Run ${i + 1}: ${step}` })),
    { name: SPECTRUM_FILE.Archive, title: "Spectrum" },
  ].flatMap(({ name, title }) =>
    stored.filter((file) => file.name === name).map((file) => ({ ...file, title })),
  );
  const ofAttempt = model.attempts[useChosenAttempt(model.attempts)]?.scene;
  const wanted = choices.get("scene") ?? (spectrum?.failure ? SPECTRUM_FILE.Archive : ofAttempt);
  const scene = scenes.find(({ name }) => name === wanted) ?? scenes.at(-1);

  const listing = useOnce<{ entries: { name: string }[] }>(
    scene && `${filePath(rec_id, scene.name)}/entries`,
  );
  const names = listing.value?.entries.map(({ name }) => name) ?? [];
  const entry =
    names.find((name) => name === choices.get("file")) ??
    names.find((name) => name.endsWith(".6")) ??
    names[0];
  const path = scene && entry && entryPath(rec_id, scene.name, entry);
  const text = useAnswer(path && scene.id + path, async (signal) =>
    (await request(path ?? "", { signal })).text(),
  );
  if (!scene) return null;

  const tools = (
    <>
      <select
        aria-label="Run"
        value={scene.name}
        onChange={(event) => choose({ scene: event.currentTarget.value })}
      >
        {scenes.map(({ name, title }) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      {entry && (
        <select
          aria-label="File"
          value={entry}
          onChange={(event) => choose({ file: event.currentTarget.value })}
        >
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      <Action act={() => download(filePath(rec_id, scene.name), fileNameOf(params, `_${scene.name}`))}>
        Download run
      </Action>
      <Action act={() => download(`points/${rec_id}/runs`, fileNameOf(params, "_runs.zip"))}>
        All, with programs
      </Action>
    </>
  );
  function content() {
    if (text.value === undefined) return <Awaited answer={listing.value ? text : listing} what="the log" />;
    return <pre class="log">{shortened(text.value) || "(The file is empty.)"}</pre>;
  }
  return (
    <Card title="Inputs and logs" tools={tools} flush>
      {content()}
    </Card>
  );
}

function shortened(text: string): string {
  if (text.length <= SHOWN_CHARACTERS) return text;
  const half = SHOWN_CHARACTERS / 2;
  return `${text.slice(0, half)}\n\n[The middle is left out here. Download the run to read it.]\n\n${text.slice(-half)}`;
}
