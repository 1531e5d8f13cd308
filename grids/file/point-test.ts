import type { GridSpec } from "../../shared/domain/grid-spec.js";
import { formatParams, type Params } from "../../shared/domain/params.js";
import { isExcluded } from "../../shared/domain/point-rules.js";
import { axisValues } from "../../stages/grid/axis-values.js";
import { axesOf } from "../../stages/grid/expand.js";

/** Tells whether a grid file gives a point, without expanding the grid. */
export function pointTest(spec: GridSpec): (params: Params) => boolean {
  const axes = axesOf(spec).map((name) => ({
    name,
    values: new Set(axisValues(name, spec.axes?.[name] ?? [])),
  }));
  const listed = new Set(spec.points.map(formatParams));
  return (params) =>
    Object.keys(params).length === axes.length &&
    (axes.every(({ name, values }) => values.has(params[name] as number)) ||
      (listed.size > 0 && listed.has(formatParams(params)))) &&
    !isExcluded(spec, params);
}
