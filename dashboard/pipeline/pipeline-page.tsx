import { useTitle } from "../shell/address.js";
import { Nodes } from "./nodes.js";
import { SnifferLogCard } from "./sniffer-log.js";
import { Stages } from "./stages.js";

export function PipelinePage() {
  useTitle("Pipeline");
  return (
    <>
      <h1>Pipeline</h1>
      <Stages />
      <Nodes />
      <SnifferLogCard />
    </>
  );
}
