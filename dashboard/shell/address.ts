import { useEffect } from "preact/hooks";
import { sortAxes } from "../../shared/domain/axes.js";
import type { Params } from "../../shared/domain/params.js";
import { signInByLink } from "../api/link-token.js";
import { Observable, useObservable } from "./observable.js";

// Every view, with its choices, is named by the fragment: #/grids/NAME/teff=30000,logg=5.4?from=4000&to=4500

export type Choices = Record<string, string | number | undefined>;

const fragment = new Observable("");

/** A token is taken out of the address before anything is drawn. */
function readFragment(): void {
  const given = /^#token=(.*)/.exec(location.hash)?.[1];
  if (given !== undefined) {
    history.replaceState(null, "", "#/");
    void signInByLink(decode(given));
  }
  fragment.set(location.hash.slice(1));
}
addEventListener("hashchange", readFragment);
readFragment();

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function split(text: string) {
  const [path = "", ...query] = text.split("?");
  return { path, choices: new URLSearchParams(query.join("?")) };
}

export function usePath(): string[] {
  return split(useObservable(fragment)).path.split("/").filter(Boolean).map(decode);
}

export function useChoices(): URLSearchParams {
  return split(useObservable(fragment)).choices;
}

export function queryOf(choices: Choices): string {
  const given = Object.entries(choices).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : "";
}

/** Changes choices within the view. Back still leads to the view before. */
export function choose(changes: Choices): void {
  const { path, choices } = split(fragment.value);
  const next = (path || "/") + queryOf({ ...Object.fromEntries(choices), ...changes });
  history.replaceState(null, "", `#${next}`);
  fragment.set(next);
}

export function go(address: string): void {
  location.hash = address;
}

export function gridAddress(grid: string, choices: Choices = {}): string {
  return `#/grids/${encodeURIComponent(grid)}${queryOf(choices)}`;
}

export function pointAddress(grid: string, params: Params, choices: Choices = {}): string {
  const point = sortAxes(Object.keys(params)).map((axis) => `${axis}=${params[axis]}`);
  return `${gridAddress(grid)}/${point.join(",")}${queryOf(choices)}`;
}

/** The axes of a point's address, as typed. The server validates them. */
export function pointOf(segment: string): Choices {
  return Object.fromEntries(new URLSearchParams(segment.replaceAll(",", "&")));
}

/** Two rising numbers of the address, if it has both. */
export function chosenRange(choices: URLSearchParams, name: string): [number, number] | undefined {
  const [low = Number.NaN, high = Number.NaN] = choices.get(name)?.split("_").map(Number) ?? [];
  return low < high && Number.isFinite(high - low) ? [low, high] : undefined;
}

export function rangeChoice(range: [number, number] | undefined): string | undefined {
  return range?.map((end) => Number(end.toPrecision(8))).join("_");
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · stargrid`;
  }, [title]);
}
