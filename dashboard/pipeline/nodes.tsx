import { useState } from "preact/hooks";
import type { NodeStatus } from "../../grids/status/pipeline.js";
import type { Json } from "../../shared/api/schemas.js";
import { counted, plural } from "../../shared/domain/counted.js";
import { useLive } from "../api/use-answer.js";
import { gridAddress, pointAddress } from "../shell/address.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { State } from "../widgets/marks.js";
import { moment, Point } from "../widgets/quantities.js";
import { type Column, Table } from "../widgets/table.js";

type Node = Json<NodeStatus>;

const OFFLINE_SHOWN = 5;

const COLUMNS: Column<Node>[] = [
  {
    title: "Node",
    cell: ({ _id, stages }) => (
      <>
        <b class="nowrap">{_id}</b>
        <div class="hint">{stages.join(", ")}</div>
      </>
    ),
  },
  {
    title: "State",
    cell({ online, left, died, out_of_service }) {
      if (died) return <State mark="failed">died</State>;
      if (!online) return <State mark={left ? "stopped" : "failed"}>{left ? "left" : "offline"}</State>;
      return out_of_service ? <State mark="paused">out of service</State> : <State mark="done">online</State>;
    },
  },
  {
    title: "Busy slots",
    class: "number",
    cell: ({ online, running, slots }) => (online ? `${running.length} of ${slots}` : "–"),
  },
  { title: "Work", class: "prose-cell", cell: (node) => (node.online ? <Work {...node} /> : "–") },
  { title: "Last seen", class: "number", cell: ({ seen_at }) => moment(seen_at) },
];

export function Nodes() {
  const answer = useLive<{ nodes: NodeStatus[] }>("nodes");
  const [all, setAll] = useState(false);
  const nodes = answer.value?.nodes ?? [];
  const online = nodes.filter((node) => node.online).sort((a, b) => a._id.localeCompare(b._id));
  const offline = nodes.filter((node) => !node.online);
  const slots = online.reduce((sum, node) => sum + node.slots, 0);
  const tools = answer.value && (
    <>
      <span class="hint">
        {counted(online.length)} online, with {plural(slots, "slot")}
      </span>
      {offline.length > OFFLINE_SHOWN && (
        <label>
          <input type="checkbox" checked={all} onChange={() => setAll(!all)} />
          Show all {counted(offline.length)} offline
        </label>
      )}
    </>
  );
  return (
    <Card title="Nodes" tools={tools} flush>
      {!answer.value && <Awaited answer={answer} what="the nodes" />}
      {answer.value && nodes.length === 0 && (
        <Empty title="No worker has reported">
          <p>
            Start one with <code>stargrid work</code>
          </p>
        </Empty>
      )}
      {nodes.length > 0 && (
        <Table columns={COLUMNS} rows={[...online, ...offline.slice(0, all ? undefined : OFFLINE_SHOWN)]} />
      )}
    </Card>
  );
}

function Work({ running, refused, out_of_service }: Node) {
  return (
    <ul class="plain">
      {out_of_service && <li>{out_of_service}</li>}
      {running.map(({ stage, grid, rec_id, params }) => (
        <li key={stage + rec_id}>
          <State mark="running">{stage}</State>{" "}
          <a href={params ? pointAddress(grid, params) : gridAddress(grid)}>
            {grid}
            {params && (
              <>
                : <Point params={params} />
              </>
            )}
          </a>
        </li>
      ))}
      {refused.map(({ stage, grid, reason }) => (
        <li key={stage + grid} class="muted">
          Cannot take the {stage} stage of {grid}. {reason}
        </li>
      ))}
      {running.length === 0 && !out_of_service && <li class="muted">idle</li>}
    </ul>
  );
}
