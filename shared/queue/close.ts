import type { Document } from "mongodb";
import { Channel, type ChannelState, type Failure } from "../domain/channel.js";
import { CHANNEL } from "./channel.js";
import type { Source } from "./queue.js";

/** The update that ends a claim. `progress` is what to keep of failed work. */
export function closing(
  { channel: { field }, reader }: Pick<Source, "channel" | "reader">,
  state: ChannelState,
  failure?: Failure,
  progress?: Document,
): Document {
  return {
    $set: {
      [field.state]: state,
      ...(progress && { [field.progress]: progress }),
      ...(state === Channel.Failed && { [field.failure]: failure }),
      ...(reader && { [field.reader]: reader }),
    },
    $unset: { [field.claim]: "", [field.after]: "", ...(!progress && { [field.progress]: "" }) },
    $inc: { [field.count]: state === Channel.Ready ? 0 : 1 },
  };
}

/** The update that marks a ready record done, where its step has nothing to do. */
export const SKIP = closing({ channel: CHANNEL }, Channel.Done);
