/** The files that a plan's expressions read, through `file` and `matchesSchema`. */
import { problem, type Span } from "../../../core/diagnostic.ts";
import { readBytes, readSource } from "../../../core/files.ts";
import type { Json } from "../../../core/json.ts";
import { dirname, isAbsolute, resolve } from "../../../core/path.ts";
import { spanWithin } from "../../../expr/mistake.ts";
import { literalText, partsOf } from "../../../expr/tree.ts";
import { refuse } from "../../../expr/values.ts";
import { allSitesOf } from "../check/names.ts";
import { treeOf } from "../compose/expressions.ts";
import { type Plan, withUsedPlans } from "../compose/plan.ts";
import { confineToProject } from "../project/files.ts";
import type { PlanFiles } from "../resolve/state.ts";

/** The calls of a function in a plan, each with the path that is its last argument, if that is written out. */
function callsOf(plan: Plan, name: string): { path?: string; span?: Span }[] {
  return allSitesOf(plan).filter(({ text }) => text.includes(name)).flatMap((site) =>
    partsOf(treeOf(site)).flatMap((part) => {
      if (part.kind !== "call" || part.name !== name) return [];
      return { path: literalText(part.args.at(-1)), span: spanWithin(site.span(), site.text, part) };
    })
  );
}

function pathIn({ file }: Plan, path: string): string {
  return resolve(isAbsolute(file) ? dirname(file) : ".", path);
}

export class ExpressionFiles implements PlanFiles {
  /** By absolute path. */
  #schemas = new Map<string, (value: Json) => string[]>();

  constructor(readonly projectFolder: string) {}

  /** Loads the schemas that a plan names, since an expression cannot wait for that. Throws if a file is missing. */
  async prepare(plan: Plan): Promise<void> {
    for (const one of withUsedPlans(plan)) {
      for (const { path, span } of callsOf(one, "file")) if (path !== undefined) readBytes(pathIn(one, path), span);
      for (const { path, span } of callsOf(one, "matchesSchema")) {
        if (path === undefined) {
          throw problem("bad-expression", "matchesSchema needs its file's path written out", { span });
        }
        const absolute = pathIn(one, path);
        if (this.#schemas.has(absolute)) continue;
        const { schemaChecker } = await import("../../../contract/openapi/plain.ts");
        this.#schemas.set(absolute, schemaChecker(readSource(absolute, span)));
      }
    }
  }

  read(path: string, plan: Plan): Uint8Array {
    const isWrittenOut = callsOf(plan, "file").some((call) => call.path === path);
    if (!isWrittenOut) confineToProject(pathIn(plan, path), path, this.projectFolder);
    return readBytes(pathIn(plan, path));
  }

  schemaViolations(value: Json, path: string, plan: Plan): string[] {
    const check = this.#schemas.get(pathIn(plan, path));
    return check ? check(value) : refuse(`the schema ${path} was not loaded with the plan`);
  }
}
