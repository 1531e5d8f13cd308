import type { Samples } from "./decimate.js";
import { Frame, type Surface } from "./frame.js";
import { extent, padded, type Range } from "./ranges.js";

export interface Curve extends Samples {
  colour: string;
  dash?: number[];
  width?: number;
  dots?: boolean;
}

/** A value that is not finite breaks the line. */
export function drawCurve({ context, toX, toY }: Surface, curve: Curve): void {
  const [line, dots] = [new Path2D(), new Path2D()];
  let joined = false;
  for (let i = 0; i < curve.x.length; i++) {
    const [left, top] = [toX(curve.x[i] as number), toY(curve.y[i] as number)];
    const finite = Number.isFinite(left + top);
    if (finite) line[joined ? "lineTo" : "moveTo"](left, top);
    if (finite && curve.dots) {
      dots.moveTo(left, top);
      dots.arc(left, top, 3, 0, 2 * Math.PI);
    }
    joined = finite;
  }
  context.strokeStyle = context.fillStyle = curve.colour;
  context.lineWidth = curve.width ?? 1.75;
  context.lineJoin = "bevel";
  context.setLineDash(curve.dash ?? []);
  context.stroke(line);
  context.fill(dots);
}

interface Props {
  title: string;
  x: string;
  y: string;
  curves: Curve[];
  xRange?: Range;
  whole?: boolean;
}

/** A small titled plot that shows its curves whole. */
export function Curves({ title, x, y, curves, xRange, whole }: Props) {
  const along = (name: "x" | "y", share: number) => padded(extent(curves.map((curve) => curve[name])), share);
  return (
    <>
      <h3>{title}</h3>
      <Frame
        label={`${title}: ${y} against ${x}`}
        x={{ label: x, range: xRange ?? along("x", 0.02), whole }}
        y={{ label: y, range: along("y", 0.07) }}
        draw={(surface) => {
          for (const curve of curves) drawCurve(surface, curve);
        }}
      />
    </>
  );
}
