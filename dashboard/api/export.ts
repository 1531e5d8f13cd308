import type { ExportOptions } from "../../export/options.js";
import type { ExportStatus } from "../../server/export-jobs.js";
import { gridPath } from "./paths.js";
import { follow, json, request } from "./request.js";

/** Has the server write an export, and hands the browser a link to it, so that no size has to fit in the page. */
export async function exportGrid(
  grid: string,
  options: ExportOptions,
  signal: AbortSignal,
  onProgress: (status: ExportStatus) => void,
): Promise<ExportStatus> {
  let status = await json<ExportStatus>(gridPath(grid, "exports"), { body: options });
  const path = `exports/${status.id}`;
  try {
    // The server holds each question for a second.
    while (status.state === "running") {
      onProgress(status);
      status = await json<ExportStatus>(path, { signal });
    }
    if (status.state === "failed") throw new Error(status.error);
    follow((await json<{ url: string }>(`${path}/link`, { method: "POST", signal })).url);
    return status;
  } catch (error) {
    request(path, { method: "DELETE" }).catch(() => undefined);
    throw error;
  }
}
