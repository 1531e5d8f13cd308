/** The oldest servers that stargrid works with. */
export const MINIMUM_REDIS = "5.0";
export const MINIMUM_MONGODB = "5.0";
