import { useEffect, useMemo, useState } from "preact/hooks";
import type { ExportOptions, FormatName } from "../../export/options.js";
import { counted } from "../../shared/domain/counted.js";
import type { Params } from "../../shared/domain/params.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { exportGrid } from "../api/export.js";
import { gridPath } from "../api/paths.js";
import { download } from "../api/request.js";
import { report } from "../widgets/action.js";
import { Notice } from "../widgets/card.js";
import { Dialog } from "../widgets/dialog.js";

const FORMATS: Record<FormatName, { text: string; spectra: boolean }> = {
  ascii: { text: "Text", spectra: true },
  fits: { text: "FITS", spectra: true },
  hdf5: { text: "HDF5", spectra: true },
  ferre: { text: "FERRE grid", spectra: true },
  tlusty: { text: "Model atmospheres (.7)", spectra: false },
  csv: { text: "Table of points (CSV)", spectra: false },
};

const NUMBERS: [keyof ExportOptions, string][] = [
  ["resolution", "Resolving power"],
  ["vsini", "v sin i (km/s)"],
  ["step", "Pixel width (Å)"],
];

interface Props {
  grid: string;
  hasSpectra: boolean;
  /** Exports this point's spectrum alone. */
  point?: Params;
}

export function ExportButton(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {props.point ? "Download spectrum" : "Export"}
      </button>
      {open && <ExportDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({ grid, hasSpectra, point, onClose }: Props & { onClose(): void }) {
  const [format, setFormat] = useState<FormatName>(hasSpectra ? "ascii" : "tlusty");
  const [{ busy, error }, setProgress] = useState<{ busy?: string; error?: string }>({});
  const cancel = useMemo(() => new AbortController(), []);
  useEffect(() => () => cancel.abort(), [cancel]);

  async function start(form: FormData) {
    const numbers = NUMBERS.filter(([name]) => form.get(name)).map(([name]) => [
      name,
      Number(form.get(name)),
    ]);
    const options = {
      format,
      ...Object.fromEntries(numbers),
      ...(form.has("normalize") && { normalize: true }),
    };
    setProgress({ busy: "Exporting…" });
    try {
      if (point)
        await download(gridPath(grid, "spectrum", { ...point, ...options }), undefined, cancel.signal);
      else {
        const status = await exportGrid(grid, options, cancel.signal, ({ done, total }) =>
          setProgress({ busy: total > 0 ? `${counted(done)} of ${counted(total)}…` : "Exporting…" }),
        );
        const { notes = [] } = status.report ?? {};
        report.set({
          tone: notes.length > 0 ? "warning" : "good",
          text: [`Exported ${status.file_name}.`, ...notes].join("\n"),
        });
      }
      onClose();
    } catch (error) {
      setProgress({ error: messageOf(error) });
    }
  }
  const offered = Object.entries(FORMATS).filter(([name, { spectra }]) =>
    point ? name === "ascii" || name === "fits" : hasSpectra || !spectra,
  );
  return (
    <Dialog
      title={`Export ${point ? "this spectrum" : grid}`}
      verb={busy ?? "Download"}
      busy={busy !== undefined}
      onAccept={start}
      onClose={onClose}
    >
      <div class="fields">
        <label>
          Format
          <select
            name="format"
            value={format}
            onChange={(event) => setFormat(event.currentTarget.value as FormatName)}
          >
            {offered.map(([name, { text }]) => (
              <option key={name} value={name}>
                {text}
              </option>
            ))}
          </select>
        </label>
      </div>
      {FORMATS[format].spectra && (
        <>
          <div class="fields">
            {NUMBERS.map(([name, text]) => (
              <label key={name}>
                {text}
                <input name={name} type="number" min="0" step="any" placeholder="none" />
              </label>
            ))}
          </div>
          <label>
            <input name="normalize" type="checkbox" value="true" />
            Divide by the continuum
          </label>
        </>
      )}
      {error && <Notice tone="error">{error}</Notice>}
    </Dialog>
  );
}
