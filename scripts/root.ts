/** The folder of the repository. */
import { fileURLToPath } from "node:url";
import { join } from "../lib/core/path.ts";

export const ROOT: string = join(fileURLToPath(new URL("..", import.meta.url)));
