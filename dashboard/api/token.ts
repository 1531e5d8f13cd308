import { Observable } from "../shell/observable.js";

// Local storage belongs to this origin alone and lets a view open in a new tab. A cookie would reach every port.
const KEY = "stargrid.token";

export const token = new Observable(localStorage.getItem(KEY));
/** Why the user has to sign in again; undefined after signing out by choice. */
export const signInError = new Observable<string | undefined>(undefined);

addEventListener("storage", () => token.set(localStorage.getItem(KEY)));

export function signIn(given: string): void {
  // A header can hold only printable ASCII.
  if (!/^[!-~]+$/.test(given)) {
    signOut("That is not a token. Copy it again from the server's link.");
    return;
  }
  localStorage.setItem(KEY, given);
  signInError.set(undefined);
  token.set(given);
}

export function signOut(reason?: string): void {
  localStorage.removeItem(KEY);
  signInError.set(reason);
  token.set(null);
}
