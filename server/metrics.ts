import { Gauge, Registry } from "prom-client";
import type { NodeStatus, StageStatus } from "../grids/status/pipeline.js";
import type { GridProgress } from "./grid-progress.js";

type Sample = [labels: Record<string, string>, value: number | null];

/** Every figure comes from the database, so any server gives the same ones, and a restart resets none. */
export function metricsOf(grids: GridProgress[], stages: StageStatus[], nodes: NodeStatus[]): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: Sample[]) => {
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const metric = new Gauge({ name: `stargrid_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) if (value !== null) metric.set(labels, value);
  };
  const byGrid = (field: keyof GridProgress) =>
    grids.map((status): Sample => [{ grid: status.grid }, status[field] as number | null]);
  gauge("grid_points", "Points of a grid.", byGrid("points"));
  gauge("grid_models", "Models that a grid has.", byGrid("models"));
  gauge("grid_spectra", "Spectra that a grid has.", byGrid("spectra"));
  gauge("grid_failed_points", "Points whose model or spectrum failed.", byGrid("failed"));
  gauge("grid_engine_cpu_seconds", "CPU time of all of a grid's attempts.", byGrid("engine_cpu_s"));
  gauge(
    "grid_time_left_seconds",
    "Time to a running grid's end, at its present rate.",
    byGrid("time_left_s"),
  );
  gauge(
    "stream_entries",
    "Entries in a stage's stream.",
    stages.map(({ stage, depth }) => [{ stage }, depth]),
  );
  gauge(
    "channel_records",
    "A stage's source records, by state.",
    stages.flatMap(({ stage, channel }) =>
      Object.entries(channel).map(([state, count]): Sample => [{ stage, state }, count]),
    ),
  );
  const online = nodes.filter((node) => node.online);
  gauge("nodes_online", "Workers with a live heartbeat.", [[{}, online.length]]);
  gauge("slots_online", "Their slots.", [[{}, online.reduce((sum, { slots }) => sum + slots, 0)]]);
  return registry;
}
