import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatAtmosphere, parseAtmosphere } from "../../../engines/tlusty/input/atmosphere-file.js";
import { fortranNumbers } from "../../../engines/tlusty/input/fortran-numbers.js";
import { spellValue } from "../../../engines/tlusty/input/keywords.js";
import { ChangeLog, readFinalTable } from "../../../engines/tlusty/run/outputs.js";
import { judge } from "../../../engines/tlusty/run/verdict.js";

const changes = (history) =>
  history
    .flatMap((change, i) =>
      [2, 1].map((depth) => `    ${i + 1}    ${depth}${` ${-change / depth}`.repeat(5)}    3    4\n`),
    )
    .join("");
const LOG_208 = ` ND=2
NITER =    30  NLAMBD=     2  ND    =     2
 FINAL MODEL ATMOSPHERE
 ----------------------
  ID    MASS      TAUROSS     TEMP       NE         DENS      P_gas    LOG(G_rad)   RAD/TOT   CON/TOT  (RAD+CON)/TOT

   1  1.000E-05  4.000E-06   18000.0  4.000E+10  9.000E-14  2.000E-01 -2.000E+00  1.001E+00  0.000E+00  1.00080E+00
   2  3.000E+01  6.000E+01  118000.0  6.000E+16  1.000E-07  3.000E+05  2.200E+00  1.000E+00  0.000E+00  9.99990E-01
`;
const verdictOf = (history, evidence = {}) =>
  judge({
    ending: "exit",
    status: 0,
    log: LOG_208,
    stderr: "",
    keywords: { ND: 2 },
    changeLog: new ChangeLog().add(changes(history)),
    table: readFinalTable(LOG_208),
    atmosphere: parseAtmosphere(Buffer.from("2 -4\n1E-5 30\n18000 4E10 9E-14 8E10\n118000 6E16 1E-7 1E17")),
    ...evidence,
  });

test("Fortran's numbers are read in all their forms", () => {
  expect(fortranNumbers("   70-2.35D-03-1.00-100 1.0-12 NaN ***** 3.-4.5")).toEqual([
    70,
    -2.35e-3,
    -1e-100,
    1e-12,
    Number.NaN,
    Number.NaN,
    3,
    -4.5,
  ]);
});

test("a model survives writing and reading to seven digits", () => {
  const value = fc.double({ min: 1e-200, max: 1e200, noNaN: true }).map((x) => Number(x.toPrecision(7)));
  fc.assert(
    fc.property(fc.array(value, { minLength: 16, maxLength: 16 }), (numbers) => {
      const all = Float64Array.from(numbers);
      const model = { mass: all.slice(0, 2), columns: 7, values: all.slice(2) };
      expect(parseAtmosphere(formatAtmosphere(model))).toEqual(model);
    }),
    { seed: 1 },
  );
});

test("fort.9 reads the same however it is cut into pieces", () => {
  const whole = changes([5, 0.2, 1e-4]);
  for (let cut = 0; cut < whole.length; cut++) {
    expect(new ChangeLog().add(whole.slice(0, cut)).add(whole.slice(cut)).history).toEqual([5, 0.2, 1e-4]);
  }
});

test.each([
  [0.000001, "1e-6"],
  [1.2e13, "1.2e13"],
  [0.12345, ".12345"],
  [-0.0125, "-.0125"],
  [1.25e13, "125e11"],
  ["1.D-20", "1e-20"],
])("the keyword value %p is spelt %s", (value, spelling) => {
  expect(spellValue("TAUDIV", value)).toBe(spelling);
});

test.each([
  [[1, 29, 3, 0.1, 9e-4], undefined],
  [[1, 0.3, 0.1, 0.03, 0.01, 0.003], "slow"],
  [[1, 0.3, 0.5, 0.3, 0.5, 0.3], "stalled"],
  [[1, 5, 30, 200, 1000, 8000], "runaway"],
  [[1, Number.NaN, 0], "not_finite"],
])("the history %j in 208's layout has the symptom %s", (history, symptom) => {
  expect(verdictOf(history).symptom).toBe(symptom);
});

test("small changes are not enough without the model, the last depths or the keywords", () => {
  expect(verdictOf([1e-4], { atmosphere: undefined }).reason).toMatch("fort.7");
  expect(verdictOf([1e-4], { table: [] }).symptom).toBe("stopped");
  const changeLog = new ChangeLog().add(`${changes([1e-4])}    2    2 0 0 0 0 0 1 1\n`);
  expect(verdictOf([], { changeLog }).symptom).toBe("stopped");
  expect(verdictOf([1e-4], { keywords: { NITER: 50 } }).reason).toMatch("did not take NITER=50");
  expect(verdictOf([1e-4], { keywords: { CHMAX: 1e-5 } }).converged).toBe(false);
});
