import type { Upload } from "../../grids/submit/uploads.js";
import { json } from "../api/request.js";
import { Observable } from "../shell/observable.js";
import { type Draft, drafts, keepDraft } from "./draft.js";

/** The files that are still being uploaded, each with the grid whose draft it is for. They go on in any view. */
export const pendingUploads = new Observable<{ grid: string; file: File }[]>([]);

/** Uploads the files and adds them to the draft. Of two files with one name, the one chosen later is kept. */
export async function attach(grid: string, draft: Draft, files: File[]): Promise<void> {
  keepDraft(grid, draft);
  const own = files.map((file) => ({ grid, file }));
  const isReplaced = (upload: (typeof own)[number]) =>
    upload.grid === grid && files.some(({ name }) => name === upload.file.name);
  pendingUploads.set([...pendingUploads.value.filter((upload) => !isReplaced(upload)), ...own]);
  try {
    for (const upload of own) {
      const { sha256 } = await json<Upload>("uploads", { body: upload.file });
      const now = drafts.value.get(grid);
      if (now && pendingUploads.value.includes(upload))
        keepDraft(grid, { ...now, attachments: { ...now.attachments, [upload.file.name]: sha256 } });
    }
  } finally {
    pendingUploads.set(pendingUploads.value.filter((upload) => !own.includes(upload)));
  }
}
