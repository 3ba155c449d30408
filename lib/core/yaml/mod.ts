/** YAML with positions. */
export * from "./node.ts";
export { parseYaml } from "./parse.ts";
export { toYaml } from "./write.ts";
