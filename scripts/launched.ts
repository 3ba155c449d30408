/** The entry point of a build. It undoes what the launcher set for Deno alone, which a program that aat starts must not inherit. */
import { LAUNCHER_ONLY } from "./launcher.ts";

for (const name of Deno.env.get(LAUNCHER_ONLY)?.split(" ") ?? []) Deno.env.delete(name);
Deno.env.delete(LAUNCHER_ONLY);

// Bundled CommonJS packages load Node's own modules with this. The bundler could supply one, but would then load
// `node:module` for every command, which takes a fifth of a short run.
// deno-lint-ignore no-process-global
Object.assign(globalThis, { require: (name: string) => process.getBuiltinModule(name) });

await import("../main.ts");
