import type { Assumptions } from "../../grids/description-summary.js";
import { json } from "../api/request.js";
import { useAnswer } from "../api/use-answer.js";
import { Awaited, Card, Facts, Notice } from "../widgets/card.js";

/** What a point's results assume, as its exports state it. `version` changes when a result does. */
export function PhysicsCard({ point, version }: { point: string; version: string }) {
  const answer = useAnswer(version, (signal) => json<Assumptions>(`points/${point}/assumptions`, { signal }));
  const { value } = answer;
  return (
    <Card title="Physics">
      {!value && <Awaited answer={answer} what="the physics" />}
      {value && (
        <Facts
          entries={[
            ["Programs", value.programs],
            ["Composition", value.composition],
            ["In the spectrum", value.spectrum_composition],
            ["Atoms", value.atoms],
            ["Equilibrium", value.equilibrium],
            ["Convection", value.convection],
            ["Microturbulence", value.microturbulence],
            ["Line list", value.line_list],
          ]}
        />
      )}
      {value?.outdated && <Notice tone="warning">{value.outdated}</Notice>}
    </Card>
  );
}
