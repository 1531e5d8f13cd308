import { useEffect, useMemo, useState } from "preact/hooks";
import type { ExportOptions, FormatName } from "../../catalog/export/options.js";
import { messageOf } from "../../shared/errors.js";
import type { Params } from "../../shared/params.js";
import { gridPath } from "../api/paths.js";
import { download } from "../api/request.js";
import { Notice } from "../widgets/card.js";
import { Dialog } from "../widgets/dialog.js";

const FORMATS: Record<FormatName, { text: string; spectra: boolean }> = {
  ascii: { text: "Spectra as text", spectra: true },
  fits: { text: "Spectra as FITS", spectra: true },
  hdf5: { text: "Spectra as HDF5", spectra: true },
  ferre: { text: "Spectra as a FERRE grid", spectra: true },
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
  /** Exports this point alone. */
  point?: Params;
}

export function ExportButton(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Export
      </button>
      {open && <ExportDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({ grid, hasSpectra, point, onClose }: Props & { onClose(): void }) {
  const [format, setFormat] = useState<FormatName>(hasSpectra ? "ascii" : "tlusty");
  const [{ busy, error }, setProgress] = useState<{ busy?: boolean; error?: string }>({});
  const cancel = useMemo(() => new AbortController(), []);
  useEffect(() => () => cancel.abort(), [cancel]);

  async function start(form: FormData) {
    const given = [...form].filter(([, value]) => value !== "").map(([name, value]) => [name, `${value}`]);
    setProgress({ busy: true });
    try {
      await download(
        gridPath(grid, "export", { ...point, ...Object.fromEntries(given) }),
        undefined,
        cancel.signal,
      );
      onClose();
    } catch (error) {
      setProgress({ error: messageOf(error) });
    }
  }
  const offered = Object.entries(FORMATS).filter(([, { spectra }]) => hasSpectra || !spectra);
  return (
    <Dialog
      title={`Export ${point ? "this point" : grid}`}
      verb={busy ? "Exporting…" : "Download"}
      busy={busy}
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
      <p class="hint">
        For gigabytes, or more options, use <code>stargrid export</code>.
      </p>
    </Dialog>
  );
}
