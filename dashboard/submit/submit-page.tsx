import type { GridInputs } from "../../grids/submit/revisions.js";
import { gridPath } from "../api/paths.js";
import { json } from "../api/request.js";
import { useAnswer } from "../api/use-answer.js";
import { gridAddress, useTitle } from "../shell/address.js";
import { useObservable } from "../shell/observable.js";
import { useMayControl } from "../shell/session.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { type Draft, drafts, STARTER } from "./draft.js";
import { DraftForm } from "./draft-form.js";
import { Editor } from "./editor.js";

/** `from` names a grid whose file is to be edited, or only read. */
export function SubmitPage({ from = "" }: { from?: string | undefined }) {
  const mayControl = useMayControl();
  const title = from ? `${mayControl ? "Edit" : "The grid file of"} ${from}` : "New grid";
  useTitle(title);
  const kept = useObservable(drafts).get(from);
  // While nothing is edited, the page follows the grid's latest revision.
  const stored = useAnswer(
    from && !(kept && mayControl) ? from : undefined,
    (signal) => json<GridInputs>(gridPath(from, "inputs"), { signal }),
    { live: true },
  );
  const original = from ? stored.value : { text: STARTER, files: {} };
  const draft: Draft | undefined = (mayControl && kept) || (original && { ...original, attachments: {} });

  function content() {
    if (!mayControl && !from)
      return (
        <Card>
          <Empty title="This token is read-only">Submitting a grid needs the control token.</Empty>
        </Card>
      );
    if (!draft)
      return (
        <Card>
          <Awaited answer={stored} what="the grid file" />
        </Card>
      );
    if (mayControl) return <DraftForm from={from} draft={draft} isChanged={kept !== undefined} />;
    return (
      <Card title="Grid file" flush>
        <Editor text={draft.text} marked={[]} />
      </Card>
    );
  }
  return (
    <>
      <div>
        {from && (
          <div class="crumbs">
            <a href="#/">Grids</a> / <a href={gridAddress(from)}>{from}</a> /
          </div>
        )}
        <h1>{title}</h1>
      </div>
      {content()}
    </>
  );
}
