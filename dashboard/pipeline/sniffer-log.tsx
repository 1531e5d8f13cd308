import type { Json } from "../../shared/api/schemas.js";
import type { SnifferLog } from "../../shared/domain/records.js";
import { useLive } from "../api/use-answer.js";
import { choose, queryOf, useChoices } from "../shell/address.js";
import { Awaited, Card, Empty } from "../widgets/card.js";
import { moment } from "../widgets/quantities.js";
import { type Column, Table } from "../widgets/table.js";

const PAGE = 50;

const COLUMNS: Column<Json<SnifferLog>>[] = [
  { title: "Time", class: "time", cell: ({ at }) => moment(at) },
  {
    title: "Sniffer",
    cell: ({ sniffer }) => <a href={`#/pipeline${queryOf({ sniffer, routine: "" })}`}>{sniffer}</a>,
  },
  { title: "Took", class: "number wide-only", cell: ({ duration }) => `${Math.round(duration)} ms` },
  { title: "Message", class: "fill", cell: ({ msg }) => msg },
];

export function SnifferLogCard() {
  const { sniffer, until, routine } = Object.fromEntries(useChoices());
  const withRoutine = routine !== undefined;
  // One more than a page is fetched: the next page starts at its time.
  const query = { sniffer, until, limit: PAGE + 1, notable: withRoutine ? undefined : "true" };
  const answer = useLive<{ passes: SnifferLog[] }>(`sniffer-log${queryOf(query)}`);
  const passes = answer.value?.passes;
  const next = passes?.[PAGE]?.at;
  const tools = (
    <>
      <label>
        <input
          type="checkbox"
          checked={withRoutine}
          onChange={() => choose({ routine: withRoutine ? undefined : "", until: undefined })}
        />
        Routine passes too
      </label>
      {sniffer && (
        <button type="button" onClick={() => choose({ sniffer: undefined, until: undefined })}>
          Show all sniffers
        </button>
      )}
      <button type="button" disabled={!until} onClick={() => choose({ until: undefined })}>
        Newest
      </button>
      <button type="button" disabled={!next} onClick={() => choose({ until: next })}>
        Older
      </button>
    </>
  );
  return (
    <Card title="Sniffer log" tools={tools} flush>
      {!passes && <Awaited answer={answer} what="the sniffer log" />}
      {passes?.length === 0 &&
        (withRoutine ? (
          <Empty title="No sniffer has logged a pass">
            <p>
              <code>stargrid up</code> runs the sniffers.
            </p>
          </Empty>
        ) : (
          <Empty title="Nothing to report">Errors, and work that the patrol recovers, are listed here.</Empty>
        ))}
      {passes?.[0] && <Table class="long" columns={COLUMNS} rows={passes.slice(0, PAGE)} />}
    </Card>
  );
}
