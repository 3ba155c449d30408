// A project whose one plan makes a thing, waits on /slow, and owes the thing's deletion.
import { Folder } from "../support/mod.ts";

export const SECRET = "s3cret-bearer-value";

export function smallProject(url, more = {}) {
  const auth = { type: "bearer", credentials: { token: { source: "literal", value: SECRET } } };
  return new Folder({
    "aat-project.yaml": {
      name: "small",
      graph: "graph.yaml",
      templates: "t",
      environment: "env.yaml",
      plans: "plans",
      docs: "notes",
    },
    "env.yaml": { environment: "local", apiBaseUrl: url, auth },
    "graph.yaml": `
      version: 1.0.0
      nodes:
        make: { adapter: make, outputs: [{ name: id, type: string }], cleanup: drop }
        slow:
          adapter: slow
          inputs: [{ name: id, type: string, default: { from: make.id } }]
          outputs: [{ name: size, type: integer }]
        drop: { adapter: drop, inputs: [{ name: id, type: string }] }
    `,
    "t/make.yaml": {
      adapter: "make",
      request: { method: "POST", path: "/things" },
      response: { extract: { id: "id" }, transform: 'print("from lua") return outputs' },
    },
    "t/slow.yaml": {
      adapter: "slow",
      request: { method: "GET", path: "/slow/{{id}}" },
      response: { extract: { size: "size" } },
    },
    "t/drop.yaml": { adapter: "drop", request: { method: "DELETE", path: "/things/{{id}}" } },
    "plans/wait.yaml": `
      execution:
        steps:
          - node: make
          - node: slow
            description: Reads it back
            assertions:
              - { type: status, expect: 200 }
              - type: predicate
                expr: size == 3
    `,
    ...more,
  });
}
