import { chromium } from "playwright-core";
import which from "which";

/** A name for this machine that a browser does not trust as it does localhost. */
export const HOST = "stargrid.test";

export async function launchChromium() {
  return chromium.launch({
    executablePath: await which("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${HOST} 127.0.0.1`,
    ],
  });
}
