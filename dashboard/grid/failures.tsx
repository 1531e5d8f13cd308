import { useState } from "preact/hooks";
import type { FailureKind } from "../../grids/status/failure-kinds.js";
import type { GridProgress } from "../../server/grid-progress.js";
import { counted, plural } from "../../shared/domain/counted.js";
import { gridPath } from "../api/paths.js";
import { useLive } from "../api/use-answer.js";
import { pointAddress } from "../shell/address.js";
import { Awaited, Card } from "../widgets/card.js";
import { failureTitle } from "../widgets/failure-title.js";
import { State } from "../widgets/marks.js";
import { Point } from "../widgets/quantities.js";
import { Retry } from "./controls.js";

const SHOWN_AT_FIRST = 2;

export function Failures({ grid }: { grid: GridProgress }) {
  const answer = useLive<{ kinds: FailureKind[] }>(gridPath(grid.grid, "failures"));
  const kinds = answer.value?.kinds;
  return (
    <Card title="Failures" tools={kinds?.[1] && <Retry grid={grid} which={{}} label="Retry all" />}>
      {!kinds && <Awaited answer={answer} what="the failures" />}
      {kinds?.map((kind) => (
        <Kind key={kind.stage + kind.kind} grid={grid} {...kind} />
      ))}
    </Card>
  );
}

function Kind({ grid, stage, kind, count, examples }: FailureKind & { grid: GridProgress }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="failure">
      <div class="row">
        <div>
          <h3>
            <State mark="failed">{failureTitle(kind)}</State>
          </h3>
          <p class="hint">
            {plural(count, "point")} without a {stage}
          </p>
        </div>
        <div class="push">
          <Retry grid={grid} which={{ kind }} />
        </div>
      </div>
      <ul class="plain">
        {(open ? examples : examples.slice(0, SHOWN_AT_FIRST)).map(({ rec_id, params, reason }) => (
          <li key={rec_id}>
            <a href={pointAddress(grid.grid, params)}>
              <Point params={params} />
            </a>
            <p class="muted">{reason}</p>
          </li>
        ))}
        {open && count > examples.length && (
          <li class="muted">And {counted(count - examples.length)} more. The CSV export lists them all.</li>
        )}
        {count > SHOWN_AT_FIRST && (
          <li>
            <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
              {open ? "Show fewer" : "Show more"}
            </button>
          </li>
        )}
      </ul>
    </div>
  );
}
