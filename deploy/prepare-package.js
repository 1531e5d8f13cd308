// npm's "prepare" script: it builds the package.
//
// For `npm install -g git+…`, npm runs a second npm in its clone to install the build tools. That one inherits -g
// (npm/cli#8440): it installs nothing, and replaces the package's global folder with a link to the clone. So this
// script installs the tools and restores the folder. package.json bundles the dependencies, because those that the
// first npm unpacked into that folder would be lost.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

const { env } = process;
const npm = (command) => execSync(`npm ${command} --no-global --location=project`, { stdio: "inherit" });

if (!existsSync("node_modules")) npm("ci --prefix . --include=dev --ignore-scripts --no-audit --no-fund");
npm("run build");

// The first npm runs this script again once the second has ended. Only the second has this variable.
if (basename(process.cwd()).startsWith("git-clone") && !env._PACOTE_NO_PREPARE_) {
  const installed = join(env.npm_config_global_prefix, "lib", "node_modules", env.npm_package_name);
  if (existsSync(installed) && realpathSync(installed) === realpathSync(".")) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
