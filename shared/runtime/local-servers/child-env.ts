/** The environment for a server or an installer. Our own settings hold tokens and passwords, and it needs none. */
export function childEnv(env = process.env): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^STARGRID_.*(TOKEN|URL)$/.test(name)));
}
