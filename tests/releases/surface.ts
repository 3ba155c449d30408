/** The names that programs can use. Run as a program, this prints them; a release's `surface.txt` keeps those that its docs show. */
import type { Entry } from "../../cmd/frame/command.ts";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { COMMANDS } from "../../cmd/table.ts";
import { LIMITS } from "../../lib/core/limits.ts";
import { join } from "../../lib/core/path.ts";
import * as library from "../../lib/mod.ts";
import { aclOffer } from "../../lib/serve/mcp/acl.ts";
import { arazzoOffer } from "../../lib/serve/mcp/arazzo.ts";
import { projectOffer } from "../../lib/serve/mcp/graph/personas.ts";
import type { Offer } from "../../lib/serve/mcp/mod.ts";
import { fileSchema, KIND_NAMES } from "../../lib/suites/graph/format/schemas.ts";
import { ROOT } from "../support/mod.ts";

/** What each part of the surface, such as a command, is made of. */
export type Surface = Record<string, string[]>;

async function addCommands(surface: Surface, entry: Entry, name: string): Promise<void> {
  const command = (await entry.load?.())?.default;
  if (command && !entry.hidden) {
    surface[name] = Object.entries(command.flags).flatMap(([flag, { short, choices = [] }]) => [
      `--${flag}`,
      ...short ? [`--${flag}/-${short}`] : [],
      ...choices.map((choice) => `--${flag}=${choice}`),
    ]);
  }
  for (const [word, below] of Object.entries(entry.commands ?? {})) {
    await addCommands(surface, below, `${name} ${word}`);
  }
}

/** The name of every property in a JSON Schema, at any depth. */
function keysIn(schema: unknown): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { properties = {} } = schema as { properties?: object };
  return [...new Set([...Object.keys(properties), ...Object.values(schema).flatMap(keysIn)])];
}

function toolsOf({ tools }: Pick<Offer, "tools">): string[] {
  return Object.entries(tools).flatMap(([name, { parameters }]) => [
    name,
    ...Object.keys(parameters).map((parameter) => `${name}.${parameter}`),
  ]);
}

export async function surfaceNow(): Promise<Surface> {
  const manifest = join(ROOT, "examples/shop/aat-project.yaml");
  const surface: Surface = {
    "library": Object.keys(library),
    "limits": Object.keys(LIMITS),
    "tools for acl": toolsOf(aclOffer(undefined as never)),
    "tools for arazzo": toolsOf(arazzoOffer(undefined as never)),
  };
  for (const persona of ["api", "test"] as const) {
    surface[`tools for ${persona}`] = toolsOf(projectOffer({ manifest }, persona));
  }
  for (const kind of KIND_NAMES) surface[`keys of ${kind}`] = keysIn(fileSchema(kind));
  for (const [name, schema] of Object.entries(OUTPUTS)) surface[`output of ${name}`] = keysIn(schema);
  await addCommands(surface, COMMANDS, "aat");
  return surface;
}

if (import.meta.main) {
  for (const [name, parts] of Object.entries(await surfaceNow())) console.log(`${name}: ${parts.join(" ")}`.trim());
}
