/** Rewrites of the program's text, before and after bundling, that make it start sooner and leave its behaviour alone. */

/** Stands before parentheses that the bundler would otherwise drop. */
const EAGER = "AAT_EAGER";
/** `deno fmt` starts a top-level function in the first column, and ends it with a line that is only a brace. */
const TOP_LEVEL_FUNCTION = /^(export )?((?:async )?function\*? (\w+)\b[^]*?^\})$/gm;

/**
 * V8 compiles a function when it is first called, unless it stands in parentheses, and Deno caches only what was
 * compiled on loading. So each function becomes a parenthesised constant, at the top since a declaration is hoisted.
 */
export function withEagerFunctions(source: string): string {
  let constants = "";
  const rest = source.replace(TOP_LEVEL_FUNCTION, (_, exported = "", code: string, name: string) => {
    constants += `${exported}const ${name} = /* @__PURE__ */ ${EAGER}(${code});\n`;
    return "";
  });
  return constants + rest;
}

/** Files to put in place of the source's. The bundler starts a required package only when it is first used. */
export const LAZY_LIBRARIES = { "lib/core/yaml/library.ts": 'export const library = () => require("js-yaml");\n' };

/** The variable in which the launcher lists what it set for Deno alone. A program that aat starts must not inherit it. */
export const LAUNCHER_ONLY = "AAT_LAUNCHER_ONLY";

/** What runs before the program's own first line. `build` is shown by `--version`. */
export function prelude(build: string): string {
  const names = `[...Deno.env.get("${LAUNCHER_ONLY}")?.split(" ")??[],"${LAUNCHER_ONLY}"]`;
  return `globalThis.AAT_BUILD=${JSON.stringify(build)};${names}.forEach(name=>Deno.env.delete(name));`;
}

/** A bundled chunk as it is shipped. */
export function finished(code: string): string {
  return code.replaceAll(`${EAGER}(`, "(")
    // Deno reads every module that it can see a program importing, called or not, so the names are hidden from it.
    .replace(/\bimport\(("\.\/[\w.-]+\.js")\)/g, "import(String($1))")
    // The bundler's `require` sits in a chunk that every command loads, and importing node:module doubles start-up time.
    .replace(
      /import\s*\{\s*createRequire as (\w+)\s*\}\s*from\s*"node:module";/,
      'var $1=url=>id=>process.getBuiltinModule("node:module").createRequire(url)(id);',
    );
}
