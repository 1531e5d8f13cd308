/** The least `data` that a model's outcome may have. */
export const EMPTY_MODEL = {
  attempts: [],
  seeds: [],
  keywords: {},
  history: [],
  flux_error: 0,
  convective: false,
};
