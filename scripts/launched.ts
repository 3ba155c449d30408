/** The entry point of a build. It undoes what the launcher set for Deno alone, which a program that aat starts must not inherit. */
import { LAUNCHER_ONLY } from "./launcher.ts";

for (const name of Deno.env.get(LAUNCHER_ONLY)?.split(" ") ?? []) Deno.env.delete(name);
Deno.env.delete(LAUNCHER_ONLY);
await import("../main.ts");
