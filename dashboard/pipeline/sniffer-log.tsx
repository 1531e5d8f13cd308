import type { Json } from "../../shared/api/schemas.js";
import type { SnifferLog } from "../../shared/domain/records.js";
import { useLive } from "../api/use-answer.js";
import { choose, queryOf, useChoices } from "../shell/address.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { moment } from "../widgets/quantities.js";
import { type Column, Table } from "../widgets/table.js";

const COLUMNS: Column<Json<SnifferLog>>[] = [
  { title: "Time", class: "nowrap", cell: ({ at }) => moment(at) },
  { title: "Sniffer", cell: ({ sniffer }) => <a href={`#/pipeline${queryOf({ sniffer })}`}>{sniffer}</a> },
  { title: "Took", class: "number", cell: ({ duration }) => `${Math.round(duration)} ms` },
  { title: "Message", class: "prose-cell fill", cell: ({ msg }) => msg },
];

export function SnifferLogCard() {
  const sniffer = useChoices().get("sniffer") ?? undefined;
  const answer = useLive<{ passes: SnifferLog[] }>(`sniffer-log${queryOf({ sniffer })}`);
  const passes = answer.value?.passes;
  const tools = sniffer && (
    <button type="button" onClick={() => choose({ sniffer: undefined })}>
      Show all sniffers
    </button>
  );
  return (
    <Card title="Sniffer log" tools={tools} flush>
      {!passes && <Awaited answer={answer} what="the sniffer log" />}
      {passes?.length === 0 && (
        <Empty title="No sniffer has logged a pass">
          <p>
            <code>stargrid up</code> runs the sniffers.
          </p>
        </Empty>
      )}
      {passes?.[0] && <Table class="long" columns={COLUMNS} rows={passes} />}
    </Card>
  );
}
