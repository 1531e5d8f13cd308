/** A Jest reporter that ends the run with one plain line. A suite that cannot load counts as a failure. */
export default class ClosingLine {
  onRunComplete(_contexts, results) {
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    process.once("exit", () => console.log(`${results.numPassedTests} passed, ${failed} failed`));
  }
}
