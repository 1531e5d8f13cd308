import { readlinkSync } from "node:fs";
import { execa } from "execa";
import { until } from "../rig.js";

export function networkOf(pid: number | "self"): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/ns/net`);
  } catch {
    return undefined; // The process has ended.
  }
}

/** A network namespace at the end of a cable from this one. It lasts as long as the processes in it. */
export async function newSite(number: number) {
  const holder = execa("unshare", ["--net", "cat"], { reject: false });
  const pid = holder.pid!;
  await until(async () => networkOf(pid) !== networkOf("self"));
  const enter = ["nsenter", `--net=/proc/${pid}/ns/net`];
  const [cable, gateway] = [`site${number}`, `10.0.${number}.1`];
  await execa`ip link add ${cable} type veth peer name uplink netns ${pid}`;
  await execa`ip address add ${gateway}/24 dev ${cable}`;
  await execa`${enter} ip address add 10.0.${number}.2/24 dev uplink`;
  await execa`${enter} ip link set uplink up`;
  const set = (state: string) => execa`ip link set ${cable} ${state}`;
  await set("up");
  return {
    /** The words to put before a command that is to run there. */
    enter,
    /** This namespace's address, as seen from there. */
    gateway,
    network: networkOf(pid),
    /** Packets are lost, and no connection is closed. */
    cut: () => set("down"),
    mend: () => set("up"),
    close: () => holder.kill(),
  };
}
