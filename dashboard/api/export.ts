import type { ExportOptions } from "../../export/options.js";
import type { ExportStatus } from "../../server/export-jobs.js";
import { gridPath } from "./paths.js";
import { json, request, saveFrom } from "./request.js";

/** Has the server write an export, and has the browser download it from a link, so the page never holds it in memory. */
export async function exportGrid(
  grid: string,
  options: ExportOptions,
  signal: AbortSignal,
  onProgress: (status: ExportStatus) => void,
): Promise<ExportStatus> {
  let status = await json<ExportStatus>(gridPath(grid, "exports"), { body: options });
  const path = `exports/${status.id}`;
  try {
    // The server waits up to a second before it answers.
    while (status.state === "running") {
      onProgress(status);
      status = await json<ExportStatus>(path, { signal });
    }
    if (status.state === "failed") throw new Error(status.error);
    saveFrom((await json<{ url: string }>(`${path}/link`, { method: "POST", signal })).url);
    return status;
  } catch (error) {
    request(path, { method: "DELETE" }).catch(() => undefined);
    throw error;
  }
}
