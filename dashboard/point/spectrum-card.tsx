import { useMemo } from "preact/hooks";
import type { PointSummary } from "../../grids/status/points.js";
import type { Provenance } from "../../grids/status/provenance.js";
import type { Json } from "../../shared/api/schemas.js";
import type { Medium } from "../../shared/domain/spectrum.js";
import { decodeSpectrum } from "../../shared/domain/spectrum-bytes.js";
import { filePath, SPECTRUM_FILE } from "../api/paths.js";
import { bytes } from "../api/request.js";
import { useAnswer } from "../api/use-answer.js";
import type { Range } from "../plots/ranges.js";
import { choose, chosenRange, useChoices } from "../shell/address.js";
import { Awaited, Card, Notice } from "../widgets/card.js";
import { Point } from "../widgets/quantities.js";
import { lineLabels } from "./line-labels.js";
import { CONTINUUM, type Pen, SpectrumPlot, type Trace, zoomSpectrum } from "./spectrum-plot.js";

const OWN: Pen = { colour: "ink", dash: [] };
const DASHES = [[], [7, 3], [2, 2], [9, 3, 2, 3]];
/** Half the width of the view of one line, as a share of its wavelength. */
const LINE_VIEW = 0.006;

/** Neighbours share a dash in pairs, so a hue need only tell two of them apart. */
const penOf = (i: number): Pen => ({
  colour: `curve-${(i % 6) + 1}`,
  dash: DASHES[(i >> 1) % DASHES.length] ?? [],
});

async function fetchTrace(point: string, signal: AbortSignal) {
  const spectrum = decodeSpectrum(await bytes(filePath(point, SPECTRUM_FILE.Spectrum), { signal }));
  const normalised = new Float64Array(spectrum.flux);
  for (let i = 0; i < normalised.length; i++) (normalised[i] as number) /= spectrum.continuum[i] as number;
  return { ...spectrum, normalised, point };
}

interface Props {
  provenance: Json<Provenance>;
  medium: Medium;
  neighbours: PointSummary[];
}

export function SpectrumCard({ provenance, medium, neighbours }: Props) {
  const choices = useChoices();
  const [normalised, labelled, overlaid] = [
    choices.has("normalised"),
    !choices.has("unlabelled"),
    choices.has("neighbours"),
  ];
  const version = provenance.spectrum?.result?.key;
  const own = useAnswer(version, (signal) => fetchTrace(provenance.rec_id, signal));
  const ready = neighbours.filter(({ stage, state }) => stage === "spectrum" && state === "done");
  const others = useAnswer(
    overlaid ? [version, ...ready.map(({ rec_id }) => rec_id)].join() : undefined,
    (signal) => Promise.all(ready.map(({ rec_id }) => fetchTrace(rec_id, signal))),
  );
  // The address names the hidden neighbours by id, since their order changes as more of them finish.
  const hidden = choices.get("neighbours")?.split("_").filter(Boolean) ?? [];
  const traces = useMemo(
    (): Trace[] => [
      ...(others.value ?? []).flatMap((trace, i) =>
        hidden.includes(trace.point) ? [] : [{ ...trace, ...penOf(i) }],
      ),
      ...(own.value ? [{ ...own.value, ...OWN }] : []),
    ],
    [own.value, others.value, hidden.join()],
  );
  if (!own.value)
    return (
      <Card title="Spectrum">
        <div class="plot spectrum">
          <Awaited answer={own} what="the spectrum" />
        </div>
      </Card>
    );

  const toggle = (id: string) =>
    choose({
      neighbours: (hidden.includes(id) ? hidden.filter((each) => each !== id) : [...hidden, id]).join("_"),
    });
  const whole: Range = [own.value.wavelength[0] ?? 0, own.value.wavelength.at(-1) ?? 1];
  const view = chosenRange(choices, "range") ?? whole;
  const lines = lineLabels(whole, medium, 0.5);

  const option = (text: string, checked: boolean, name: string, disabled = false) => (
    <label>
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={() => choose({ [name]: choices.has(name) ? undefined : "" })}
      />
      {text}
    </label>
  );
  const end = (i: 0 | 1) => (
    <input
      type="number"
      step="any"
      aria-label={`${i === 0 ? "First" : "Last"} wavelength (Å)`}
      ref={(input) => {
        if (input && input !== document.activeElement) input.valueAsNumber = Number(view[i].toFixed(2));
      }}
      onChange={({ currentTarget: { valueAsNumber: given } }) => {
        const next = view.with(i, given) as Range;
        // If the typed end passes the other one, the view moves and keeps its width.
        const width = (view[1] - view[0]) * (i === 0 ? 1 : -1);
        if (Number.isFinite(given))
          zoomSpectrum(next[0] < next[1] ? next : (next.with(1 - i, given + width) as Range));
      }}
    />
  );
  const tools = (
    <>
      {option("Normalise", normalised, "normalised")}
      {option("Line labels", labelled, "unlabelled")}
      {option("Neighbours", overlaid, "neighbours", ready.length === 0 && !overlaid)}
      <select
        aria-label="Go to a line"
        value={
          lines.find(({ wavelength }) => Math.abs(wavelength - (view[0] + view[1]) / 2) < 0.01)?.wavelength ??
          ""
        }
        onChange={({ currentTarget: { value } }) =>
          zoomSpectrum(value ? [Number(value) * (1 - LINE_VIEW), Number(value) * (1 + LINE_VIEW)] : undefined)
        }
      >
        <option value="">Go to a line</option>
        {lines.map(({ name, wavelength }) => (
          <option key={wavelength} value={wavelength}>
            {name}
          </option>
        ))}
      </select>
      <span class="row tight">
        {end(0)}–{end(1)}Å
      </span>
      <button type="button" disabled={view === whole} onClick={() => zoomSpectrum()}>
        Reset zoom
      </button>
    </>
  );
  return (
    <Card title="Spectrum" tools={tools}>
      <SpectrumPlot {...{ traces, whole, view, medium, normalised, labelled }} />
      {others.error && <Notice tone="error">{others.error}</Notice>}
      <div class="row legend">
        <span>
          <Swatch {...OWN} /> This point
        </span>
        {!normalised && (
          <span>
            <Swatch {...CONTINUUM} /> Continuum
          </span>
        )}
        {overlaid && !others.value && !others.error && <span class="muted">Loading the neighbours…</span>}
        {others.value &&
          ready.map(({ rec_id, params }, i) => (
            <label key={rec_id}>
              <input type="checkbox" checked={!hidden.includes(rec_id)} onChange={() => toggle(rec_id)} />
              <Swatch {...penOf(i)} />
              <Point params={params} unlike={provenance.params} />
            </label>
          ))}
        <span class="hint push wide-only">Drag to zoom. Keys: ← → + − 0</span>
      </div>
    </Card>
  );
}

function Swatch({ colour, dash }: Pen) {
  return (
    <svg width="22" height="8" aria-hidden="true">
      <path
        d="M0 4h22"
        stroke-width="2"
        stroke-dasharray={dash.join(" ")}
        style={{ stroke: `var(--${colour})` }}
      />
    </svg>
  );
}
