import type { StageStatus } from "../../grids/status/pipeline.js";
import { counted } from "../../shared/domain/counted.js";
import { useLive } from "../api/use-answer.js";
import { Awaited, Card, Notice } from "../widgets/card.js";
import { type Mark, State } from "../widgets/marks.js";

export function Stages() {
  const answer = useLive<{ stages: StageStatus[] }>("streams");
  const stages = answer.value?.stages;
  return (
    <Card
      title="Stages"
      tools={<span class="hint">Each collection counts its records by the state of their next step.</span>}
    >
      {!stages && <Awaited answer={answer} what="the stages" />}
      {stages?.some(({ depth }) => depth === null) && (
        <Notice tone="warning">
          Redis does not answer. Nothing is lost, but no new work starts until it does.
        </Notice>
      )}
      {stages && (
        <ol class="stages plain">
          {stages.map((stage) => (
            <Stage key={stage.stage} {...stage} />
          ))}
          <li class="collection">
            <h3>{stages.at(-1)?.output}</h3>
          </li>
        </ol>
      )}
    </Card>
  );
}

function Stage({ stage, source, queue, stream, depth, channel }: StageStatus) {
  return (
    <li class="stage" aria-label={`The ${stage} stage`}>
      <div class="collection">
        <h3>{source}</h3>
        {queue !== source && <div class="hint">{queue}</div>}
        <ul class="plain">
          {Object.entries(channel).map(([state, count]) => (
            <li key={state} class={count === 0 ? "muted" : undefined}>
              <State mark={state as Mark} /> {counted(count)}
            </li>
          ))}
        </ul>
      </div>
      <div class="arrow">sniffer</div>
      <div class="stream" title={stream}>
        <h3>{stream.split(".").at(-1)}</h3>
        <b>{depth === null ? "?" : counted(depth)}</b>
        <span class="hint">in the stream</span>
      </div>
      <div class="arrow">worker</div>
    </li>
  );
}
