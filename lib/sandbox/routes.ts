/** The shop's routes and request rules, read from its OpenAPI file so that the two cannot drift apart. */
import openapi from "../../examples/shop/openapi.yaml" with { type: "text" };
import { parseYaml, toJson } from "../core/yaml/mod.ts";
import type { Schema } from "./schema.ts";

export { openapi };

export type Service = "shop" | "payments";

interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  schema: Schema;
}

interface Described {
  operationId: string;
  parameters?: Parameter[];
  requestBody?: { required: boolean; content: Record<string, { schema: Schema }> };
}

export interface Route extends Described {
  service: Service;
  method: string;
  /** Matches a path below `/{region}/v1`, with a named group per path parameter. */
  pattern: RegExp;
  parameters: Parameter[];
}

type Tree = Record<string, unknown>;

function inlined(node: unknown, root: Tree): unknown {
  if (Array.isArray(node)) return node.map((item) => inlined(item, root));
  if (typeof node !== "object" || node === null) return node;
  if ("$ref" in node) {
    return inlined(String(node.$ref).split("/").slice(1).reduce((at, key) => at[key] as Tree, root), root);
  }
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, inlined(item, root)]));
}

function readRoutes(): Route[] {
  const document = toJson(parseYaml({ path: "<openapi.yaml>", text: openapi })) as Tree;
  type PathItem = { parameters?: Parameter[] } & Partial<Record<"get" | "post" | "delete", Described>>;
  return Object.entries(inlined(document.paths, document) as Record<string, PathItem>).flatMap(([path, item]) =>
    (["get", "post", "delete"] as const).flatMap((method): Route[] => {
      const described = item[method];
      if (!described) return [];
      return [{
        ...described,
        service: path.startsWith("/payments/") ? "payments" : "shop",
        method: method.toUpperCase(),
        pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]*)")}$`),
        parameters: [...item.parameters ?? [], ...described.parameters ?? []],
      }];
    })
  );
}

export const ROUTES: readonly Route[] = readRoutes();
