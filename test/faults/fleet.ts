import { setTimeout } from "node:timers/promises";
import { dashboardLink, remoteEnv, TOKENS } from "../support/api.js";
import { afterTest } from "../support/project.js";
import { silenceable } from "./proxy.js";
import { until } from "./rig.js";

/** Each role of a pipeline as a process under the saboteur, started again whenever it ends. */
export async function newFleet(rig) {
  const link = await silenceable(rig.env.STARGRID_MONGO_URL);
  const tokens = { STARGRID_TOKEN: TOKENS.control, STARGRID_WORKER_TOKEN: TOKENS.worker };
  const remote = { ...remoteEnv(TOKENS.worker), STARGRID_HOME: rig.env.STARGRID_HOME };
  let url: URL | undefined;
  const starters = {
    server: () => rig.sabotaged(["serve", "--port", url?.port ?? "0"], {}, tokens),
    sniffer: () => rig.sabotaged(["sniff", "grid", "model", "spectrum"]),
    patrol: () => rig.sabotaged(["sniff", "patrol"]),
    worker: () => rig.workerProcess({ url: link.url }),
    "remote worker": () => rig.sabotaged(["work", "--slots", "2", "--server", url.origin], {}, remote),
  };
  const members = {};
  const crashes = [];
  let struck = (_role, _act) => {};
  let ended = false;

  async function keepRunning(role) {
    while (!ended) {
      const child = starters[role]();
      const member = { child, strikes: 0, ready: false };
      members[role] = member;
      child.stderr.on("data", () => {
        member.ready ||= child.said().includes("saboteur is in place");
        for (const acts = child.acts(); member.strikes < acts.length; member.strikes++) {
          struck(role, acts[member.strikes]);
          if (acts[member.strikes] === "freeze") void member.spell().then(() => child.kill("SIGCONT"));
        }
      });
      const { stderr } = await child;
      member.ready = false;
      if (/\n\s+at /.test(stderr)) crashes.push(`${role}: ${stderr.slice(-2000)}`);
      await setTimeout(100);
    }
  }

  void keepRunning("server");
  url = await dashboardLink(members.server.child);
  const roles = Object.keys(starters);
  for (const role of roles.slice(1)) void keepRunning(role);
  afterTest(() => {
    ended = true;
    for (const { child } of Object.values(members)) child.kill("SIGKILL");
  });

  const workers = ["worker", "remote worker"];
  return {
    /** Workers stand twice, since most steps are theirs. */
    roles: [...roles, ...workers],
    workers,
    link,
    /** What each process said that ended with a stack trace. */
    crashes,
    onStrike(listener) {
      struck = listener;
    },
    /** A process that the order freezes stays so until `spell()` resolves. */
    order(role, order, spell) {
      members[role].spell ??= spell;
      members[role].child.order(order);
    },
    signal: (role, signal) => members[role].child.kill(signal),
    /** Takes back the orders that have not been carried out. */
    calm() {
      for (const { child } of Object.values(members)) child.order({});
    },
    /** Keeps a slow machine from spending a whole round in starting processes. */
    untilMostRun: () => until(() => roles.filter((role) => !members[role].ready).length < 2),
  };
}
