import Sequencer from "@jest/test-sequencer";

/** The files that take longest. A fresh clone has no timings, and Jest would then go by a file's size. */
const LONGEST = /\/(kill-steps\/|storm|faults\/workers|deploy\/|cli\/(run|quickstart))/;

/** Starts the longest files first, so that no worker is left running alone at the end. */
export default class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => LONGEST.test(b.path) - LONGEST.test(a.path));
  }
}
