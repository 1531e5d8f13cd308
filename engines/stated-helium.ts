import { elementsNamed, type GridSpec } from "../shared/domain/grid-spec.js";
import { SettingError } from "../shared/runtime/errors.js";

/** From this log g up a star is a white dwarf, in which helium has sunk or is all there is. */
const WHITE_DWARF_LOGG = 7;

/** Why solar helium cannot be assumed for a point with these axes, if it would be and cannot. */
export function whyHeliumMustBeStated({ model }: GridSpec, axes: Record<string, unknown>, logg: number) {
  if (
    logg < WHITE_DWARF_LOGG ||
    "loghe" in axes ||
    !elementsNamed(model.atoms).includes("he") ||
    model.template
  )
    return undefined;
  return `At log g ${logg} a star is a white dwarf, which does not have the Sun's 10% of helium. Give loghe, or for pure hydrogen "atoms: h" under "model:".`;
}

/** Throws `SettingError`. */
export function checkHeliumIsStated(grid: GridSpec, bounds: Record<string, [number, number]>): void {
  const why = bounds.logg && whyHeliumMustBeStated(grid, bounds, bounds.logg[1]);
  if (why) throw new SettingError(grid.axes ? ["axes", "logg"] : ["points"], why);
}
