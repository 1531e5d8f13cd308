import { Observable } from "./observable.js";

export type Tone = "good" | "warning" | "error";

/** The outcome of the last action. `isOutage` marks an error that only says that the server did not answer. */
export const toast = new Observable<{ tone: Tone; text: string; isOutage?: boolean } | undefined>(undefined);
