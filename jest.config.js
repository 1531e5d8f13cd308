const common = {
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: { "\\.ts$": ["ts-jest", { useESM: true, diagnostics: false }] },
  roots: ["<rootDir>/test"],
};

export default {
  testTimeout: 120_000,
  // The fault tests mostly wait, so even two cores gain from three at once. CI prefers an undisturbed run.
  maxWorkers: process.env.CI ? 1 : 3,
  globalSetup: "<rootDir>/test/support/global-setup.js",
  globalTeardown: "<rootDir>/test/support/global-teardown.js",
  reporters: ["default", "<rootDir>/test/support/closing-line.js"],
  projects: [
    {
      ...common,
      displayName: "default",
      testMatch: ["**/*.test.ts"],
      testPathIgnorePatterns: ["\\.(tlusty|soak)\\.test\\.ts$"],
    },
    { ...common, displayName: "tlusty", testMatch: ["**/*.tlusty.test.ts"] },
    { ...common, displayName: "soak", testMatch: ["**/*.soak.test.ts"] },
  ],
};
