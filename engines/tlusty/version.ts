const VERSIONS = { TLUSTY: [205, 208], SYNSPEC: [51, 54] } as const;
export type ProgramName = keyof typeof VERSIONS;

/**
 * The programs print no version, but each binary holds the names of its keywords. 208 and 54 stand for later
 * versions too.
 */
export function programVersion<Name extends ProgramName>(
  name: Name,
  binary: Uint8Array,
): (typeof VERSIONS)[Name][number] | undefined {
  const bytes = Buffer.from(binary.buffer, binary.byteOffset, binary.byteLength);
  if (bytes.includes("IRWTAB")) return VERSIONS[name][1];
  return bytes.includes("IOPHE1") ? VERSIONS[name][0] : undefined;
}
