import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { chooseSniffers, configuredSniffers } from "../../../sniffers/configured.js";
import { parseSniffers } from "../../../sniffers/sniffers-file.js";
import { newProject } from "../../support/project.js";

export const GRID = { name: "g", points: [] };

/** A project with an empty grid "g", and a sniffer "in" that feeds it. */
export async function feedingProject(declare) {
  const project = await newProject();
  await project.submit(GRID);
  const config = join(project.folder, "sniffers.yaml");
  const textWith = (changes) => stringify({ in: { grid: "g", ...declare(project), ...changes } });
  await writeFile(config, textWith({}));
  async function pass(changes = {}) {
    const chosen = chooseSniffers(parseSniffers(textWith(changes), config), ["in"]);
    return configuredSniffers(project.store, chosen, { daemon: false })[0].pass();
  }
  const teffs = async () =>
    (await project.store.points.find({ _is_enable: 1 }).toArray())
      .map(({ params }) => params.teff)
      .sort((a, b) => a - b);
  return { ...project, config, pass, teffs };
}
