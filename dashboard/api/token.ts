import { Cell } from "../shell/cell.js";

// Kept by the browser for this origin alone, so that a view opens in a new tab. A cookie would reach every port.
const KEY = "stargrid.token";

export const token = new Cell(localStorage.getItem(KEY));
/** Why the reader was signed out, unless by choice. */
export const refusal = new Cell<string | undefined>(undefined);

addEventListener("storage", () => token.set(localStorage.getItem(KEY)));

export function signIn(given: string): void {
  // Nothing else can travel in a header.
  if (!/^[!-~]+$/.test(given)) {
    signOut("That is not a token. Copy it again from the server's link.");
    return;
  }
  localStorage.setItem(KEY, given);
  refusal.set(undefined);
  token.set(given);
}

export function signOut(reason?: string): void {
  localStorage.removeItem(KEY);
  refusal.set(reason);
  token.set(null);
}
