import { InvalidArgumentError } from "commander";

const UNIT_S: Record<string, number> = { s: 1, m: 60, min: 60, h: 3600, d: 86_400 };

/** Reads 90s, 30m, 12h or 2d; or what `squeue -o %L` prints: M:SS, H:MM:SS, D-HH:MM:SS or UNLIMITED. */
export function durationMs(text: string): number {
  const word = text.trim().toLowerCase();
  if (word === "unlimited") return Infinity;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?(s|m|min|h|d)$/.exec(word) ?? [];
  const [, days = 0, hours = 0, minutes, seconds] = /^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d\d)$/.exec(word) ?? [];
  const total =
    Number(amount) * (UNIT_S[unit] ?? 0) ||
    ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  // A bare number means minutes to Slurm, and seconds to PBS.
  if (!(total > 0))
    throw new InvalidArgumentError(
      "Give a time above 0 with its unit, such as 90s, 30m, 12h or 2d, or as H:MM:SS.",
    );
  return total * 1000;
}
