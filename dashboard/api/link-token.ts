import type { Session } from "../../shared/api/schemas.js";
import { toast } from "../shell/toast.js";
import { json } from "./request.js";
import { signIn, token } from "./token.js";

/** Signs in with the token of a link. It replaces a token in use only once the server has accepted it. */
export async function signInByLink(given: string): Promise<void> {
  if (token.value === null || token.value === given) return signIn(given);
  const session = await json<Session>("session", { token: given }).catch(() => undefined);
  if (token.value === null || (session && session.role !== "worker")) return signIn(given);
  toast.set({
    tone: "warning",
    text: "The token in that link was not accepted, so you stay signed in as before.",
  });
}
