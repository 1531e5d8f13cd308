import type { PointSummary } from "../../grids/status/points.js";
import type { Provenance } from "../../grids/status/provenance.js";
import type { Json } from "../../shared/api/schemas.js";
import { formatParams } from "../../shared/domain/axes.js";
import { counted } from "../../shared/domain/counted.js";
import { formatDuration } from "../../shared/domain/durations.js";
import { filePath, gridPath, MODEL_FILE } from "../api/paths.js";
import { download } from "../api/request.js";
import { useLive } from "../api/use-answer.js";
import { Retry } from "../grid/controls.js";
import { ExportButton } from "../grid/export-button.js";
import { type Choices, gridAddress, pointAddress, useChoices, useTitle } from "../shell/address.js";
import { Action } from "../widgets/action.js";
import { Awaited, Card, Facts, Notice } from "../widgets/card.js";
import { State } from "../widgets/marks.js";
import { moment, Point, percent } from "../widgets/quantities.js";
import { Attempts } from "./attempts.js";
import { fileNameOf } from "./file-name.js";
import { Logs } from "./logs.js";
import { SpectrumCard } from "./spectrum-card.js";

export function PointPage({ grid, point }: { grid: string; point: Choices }) {
  const answer = useLive<Provenance>(gridPath(grid, "point", point));
  const provenance = answer.value;
  useTitle(provenance ? `${formatParams(provenance.params)} · ${grid}` : grid);
  const { teff, logg, ...others } = provenance?.params ?? {};
  return (
    <>
      <div>
        <div class="crumbs">
          <a href="#/">Grids</a> / <a href={gridAddress(grid, others)}>{grid}</a> /
        </div>
        {provenance && <Heading provenance={provenance} />}
      </div>
      {provenance ? (
        <Sections provenance={provenance} />
      ) : (
        <Card>
          <Awaited answer={answer} what="this point" />
        </Card>
      )}
    </>
  );
}

function Heading({ provenance }: { provenance: Json<Provenance> }) {
  const { grid, rec_id, params, model, spectrum } = provenance;
  const atmosphere = () => download(filePath(rec_id, MODEL_FILE.Atmosphere), fileNameOf(params, ".7"));
  return (
    <div class="row">
      <h1>
        <Point params={params} />
      </h1>
      <State mark={model.state} pill>
        model {model.state}
      </State>
      {spectrum && (
        <State mark={spectrum.state} pill>
          spectrum {spectrum.state}
        </State>
      )}
      <div class="row tight push">
        {(spectrum ?? model).state === "failed" && <Retry grid={grid} which={params} />}
        {model.result && <Action act={atmosphere}>Download atmosphere</Action>}
        {spectrum?.result && <ExportButton grid={grid} point={params} hasSpectra />}
      </div>
    </div>
  );
}

function Sections({ provenance }: { provenance: Json<Provenance> }) {
  const { rec_id, model, spectrum } = provenance;
  const { failure } = spectrum ?? model;
  const neighbours = useLive<{ points: PointSummary[] }>(`points/${rec_id}/neighbours`).value?.points ?? [];
  return (
    <>
      {failure && (
        <Notice tone="error">
          <b>No {spectrum ? "spectrum" : "model"}.</b> {failure.reason}
        </Notice>
      )}
      {model.result?.convective && <Notice tone="warning">The photosphere is unstable to convection.</Notice>}
      {model.result?.imported && (
        <Notice tone="warning">This model was imported, and stargrid has not judged it.</Notice>
      )}
      {spectrum?.result && (
        <SpectrumCard provenance={provenance} medium={spectrum.result.medium} neighbours={neighbours} />
      )}
      <div class="columns">
        <div class="stack">
          <Attempts provenance={provenance} />
          <Logs provenance={provenance} />
        </div>
        <div class="stack">
          <Record provenance={provenance} />
          {neighbours.length > 0 && <Neighbours provenance={provenance} neighbours={neighbours} />}
        </div>
      </div>
    </>
  );
}

function Record({ provenance: { rec_id, model, spectrum } }: { provenance: Json<Provenance> }) {
  const { result } = model;
  const made = spectrum?.result;
  return (
    <Card title="Record">
      <Facts
        entries={[
          ["Running on", (spectrum ?? model).node],
          ["Engine", result?.engine],
          ["Flux error", result && percent(result.flux_error)],
          ["Model CPU", formatDuration(model.cpu_s)],
          ["Spectrum CPU", spectrum && formatDuration(spectrum.cpu_s)],
          ["Spectrum", made && `${made.range.join("–")} Å, ${counted(made.samples)} samples`],
          ["Crashes", model.crashes + (spectrum?.crashes ?? 0) || undefined],
          ["Reused from", result?.reused_from],
          ["Node", result?.node],
          ["Finished", result && moment((made ?? result).finished_at)],
          ["Runtime", result && <code key="runtime">{result.runtime}</code>],
          ["Record", <code key="record">{rec_id}</code>],
        ]}
      />
    </Card>
  );
}

function Neighbours({
  provenance,
  neighbours,
}: {
  provenance: Json<Provenance>;
  neighbours: PointSummary[];
}) {
  // A step to a neighbour keeps the view of the spectrum.
  const { range, normalised, unlabelled, neighbours: overlaid } = Object.fromEntries(useChoices());
  const view = { range, normalised, unlabelled, neighbours: overlaid && "" };
  return (
    <Card title="Neighbours">
      <ul class="plain">
        {neighbours.map(({ rec_id, params, state }) => (
          <li key={rec_id} class="row">
            <a href={pointAddress(provenance.grid, params, view)}>
              <Point params={params} unlike={provenance.params} />
            </a>
            <span class="push muted">
              <State mark={state} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
