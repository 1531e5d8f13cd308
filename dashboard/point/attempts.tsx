import type { Provenance } from "../../grids/status/provenance.js";
import type { Json } from "../../shared/api/schemas.js";
import { formatDuration } from "../../shared/domain/durations.js";
import type { Attempt } from "../../shared/domain/model-result.js";
import { choose, gridAddress, pointAddress, useChoices } from "../shell/address.js";
import { Card, Empty, Facts } from "../widgets/card.js";
import { failureTitle } from "../widgets/failure-title.js";
import { State } from "../widgets/marks.js";
import { Point, percent, signed } from "../widgets/quantities.js";
import { type Column, Table } from "../widgets/table.js";
import { Convergence } from "./convergence.js";

const SEEDS_SHOWN = 4;

/** The place of the attempt that the address names; by default, the last. */
export function useChosenAttempt(attempts: Attempt[]): number {
  const place = Number(useChoices().get("attempt")) - 1;
  return attempts[place] ? place : attempts.length - 1;
}

export function Attempts({ provenance }: { provenance: Json<Provenance> }) {
  const { attempts, state } = provenance.model;
  const chosen = useChosenAttempt(attempts);
  const attempt = attempts[chosen];
  if (!attempt) {
    const ended = state === "done" || state === "failed";
    return (
      <Card title="Attempts">
        <Empty title={ended ? "No run was recorded for this point" : "No run has ended yet"} />
      </Card>
    );
  }
  const columns: Column<Attempt>[] = [
    {
      title: "Run",
      cell: ({ step }, i) => (
        <label class="nowrap">
          <input
            type="radio"
            name="attempt"
            checked={i === chosen}
            onChange={() => choose({ attempt: i + 1, log: undefined })}
          />
          {i + 1}. {step}
        </label>
      ),
    },
    {
      title: "Verdict",
      cell: ({ verdict }) =>
        verdict.converged ? (
          <State mark="done">Converged</State>
        ) : (
          <State mark="failed">{failureTitle(verdict.symptom)}</State>
        ),
    },
    { title: "Start", class: "wide-only", cell: ({ start }) => start },
    { title: "Iterations", class: "number", cell: ({ history }) => history.length },
    { title: "Flux error", class: "number wide-only", cell: ({ flux_error }) => percent(flux_error) },
    { title: "CPU time", class: "number wide-only", cell: ({ cpu_s }) => formatDuration(cpu_s) },
  ];
  return (
    <>
      <Card title="Attempts" flush>
        <Table columns={columns} rows={attempts} chosen={chosen} />
      </Card>
      <Card title={`Run ${chosen + 1}: ${attempt.step}`}>
        <Details provenance={provenance} attempt={attempt} />
        <Convergence provenance={provenance} attempt={attempt} />
      </Card>
    </>
  );
}

function Details({ provenance, attempt }: { provenance: Json<Provenance>; attempt: Attempt }) {
  const { params, start, remedy, seeds, keywords, verdict } = attempt;
  const elsewhere = Object.entries(provenance.params).some(([axis, value]) => params[axis] !== value);
  const settings = Object.entries(keywords)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
  return (
    <Facts
      entries={[
        ["Symptom", !verdict.converged && verdict.reason],
        ["Made at", elsewhere && <Point key="at" params={params} />],
        ["Start", start],
        ["Remedy", remedy],
        ["Seeds", seeds.length > 0 && <Seeds key="seeds" provenance={provenance} seeds={seeds} />],
        ["Keywords", settings && <code key="keywords">{settings}</code>],
      ]}
    />
  );
}

function Seeds({ provenance, seeds }: { provenance: Json<Provenance>; seeds: Attempt["seeds"] }) {
  const items = seeds
    .toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .map(({ rec_id, grid, params, weight }) => {
      // A seed's parameters include the defaults of axes that its grid leaves out.
      const own = { ...provenance.params };
      for (const axis in own) own[axis] = params[axis] ?? (own[axis] as number);
      return (
        <li key={rec_id}>
          {signed(weight.toFixed(3))} ×{" "}
          {grid === provenance.grid ? (
            <a href={pointAddress(grid, own)}>
              <Point params={own} />
            </a>
          ) : (
            <>
              <Point params={params} /> of <a href={gridAddress(grid)}>{grid}</a>
            </>
          )}
        </li>
      );
    });
  return (
    <>
      <ul class="plain">{items.slice(0, SEEDS_SHOWN)}</ul>
      {items.length > SEEDS_SHOWN && (
        <details>
          <summary class="muted">{items.length - SEEDS_SHOWN} of less weight</summary>
          <ul class="plain">{items.slice(SEEDS_SHOWN)}</ul>
        </details>
      )}
    </>
  );
}
