// A program: stops the servers in the given folder unless a live command holds them.
import { changePair } from "./pair.js";

const [folder] = process.argv.slice(2);
if (folder) await changePair(folder, () => {});
