// Broken projects are refused before any request, at their line; the idioms of real ones load.
import assert from "node:assert/strict";
import { Folder, reply, serve } from "../../support/mod.ts";
import { ITEM_NODES, itemStore, Project } from "./project.ts";

const NODES = {
  ...ITEM_NODES,
  list: {
    call: "GET /items",
    inputs: { ids: { type: "integer[]", optional: true }, size: { type: "integer", optional: true } },
    outputs: { items: { type: "item[]", elementFields: [{ name: "id", type: "string" }] } },
  },
  needy: { call: "GET /", inputs: { a: "string" } },
};
const steps = (...lines) => `execution:\n  steps:\n${lines.map((line) => `    - ${line}\n`).join("")}`;

/** Each is a plan, the line of its fault, and the message. */
const BROKEN_PLANS = [
  [
    steps("node: create\n      asertions: []"),
    4,
    /line 4: unknown key "asertions" in step \(did you mean "assertions"\?\)/,
  ],
  ["title: x\nexecution: {}", 1, /\(valid keys: as, auth, each, /],
  [
    `${steps("node: create")}---\n${steps("node: read")}`,
    4,
    /line 4: a second YAML document starts here; a project file holds exactly one/,
  ],
  [steps("{node: create, node: read}"), 3, /duplicate key "node"/],
  ["execution:\n\tsteps: []", 2, /invalid YAML/],
  ["", 1, /missing the required key "steps" or "execution"/],
  ["execution: {steps: []}", 1, /needs at least one step/],
  [steps("node: create", "node: raed"), 4, /step 1: node "raed" not found in graph \(did you mean "read"\?\)/],
  [steps("node: create", "node: create"), 4, /duplicate step id "create"/],
  [steps("node: needy"), 3, /required input "a" has no plan value/],
  [steps("{node: create, values: {nmae: x}}"), 3, /create has no input "nmae" \(did you mean "name"\?\)/],
  [steps("{node: create, values: {name: {first: x}}}"), 3, /unknown key "first" in step value/],
  [
    steps("{node: create, dependsOn: [read]}", "node: read"),
    3,
    /dependsOn cycle detected involving "create" and "read": .*"read" reads create.id/,
  ],
  [steps("{node: create, dependsOn: [nope]}"), 3, /dependsOn: no step "nope"/],
  [
    steps("{id: a, node: create}", "{node: read, values: {id: {from: create.id}}}"),
    4,
    /that node runs as the step "a"/,
  ],
  [steps("node: create", "{node: read, values: {id: {from: create.di}}}"), 4, /create has no output "di"/],
  [
    steps("node: create", "{node: read, values: {id: {from: create.id, select: {}}}}"),
    4,
    /its type string is not a list/,
  ],
  [
    steps("node: list", "{node: needy, selections: {s: {from: list.items}}, values: {a: {fromSelection: s.sku}}}"),
    4,
    /have no field "sku"/,
  ],
  [
    steps("node: list", "{node: needy, values: {a: {from: list.items, select: {strategy: llm}}}}"),
    4,
    /unknown strategy "llm"/,
  ],
  [
    steps("node: list", "{node: needy, values: {a: {from: list.items, select: {strategy: match}}}}"),
    4,
    /match needs a filter/,
  ],
  [
    steps("{node: create, expectFailure: {status: [400]}}", "{node: needy, values: {a: {from: create.id}}}"),
    4,
    /expected to fail, which stores no outputs/,
  ],
  [steps("{node: needy, values: {a: {fromResolved: a, value: 1}}}"), 3, /fromResolved cannot be combined with value/],
  [steps("{node: needy, values: {a: {value: 1, default: 2}}}"), 3, /value and default mean the same/],
  [steps('{node: needy, values: {a: "{{a + }}"}}'), 3, /invalid expression syntax/],
  [steps('{node: needy, values: {a: ["{{random 65}}"]}}'), 3, /random takes a length from 1 to 64/],
  [steps('{node: needy, values: {a: {pool: ["{{today + 2 hours}}"]}}}'), 3, /today counts days/],
  [steps('{node: list, values: {ids: ["{{size}}"]}}'), 3, /reads "size", which is not an input declared before it/],
  [steps("{node: needy, values: {a: {poolRef: colours}}}"), 3, /needs a domain file/],
  [steps("{node: list, values: {ids: 5}}"), 3, /a single value, where integer\[\] takes a list/],
  [steps("{node: list, values: {size: {value: {a: 1}}}}"), 3, /a map, where integer takes a single value/],
  [steps("{node: create, assertions: [{type: equals}]}"), 3, /unknown assertion type "equals"/],
  [steps('{node: create, assertions: [{type: status, expect: "201"}]}'), 3, /expect must be an unquoted status/],
  [steps("{node: create, assertions: {semantic: [x]}}"), 3, /"semantic" in assertions is not supported/],
  [steps("{node: create, expectFailure: {status: [200]}}"), 3, /status from 400 to 599/],
  [
    steps("{node: create, expectFailure: {status: [400]}, assertions: [{type: status, expect: 2xx}]}"),
    3,
    /cannot also expect status 2xx/,
  ],
  [steps("{node: list, retry: {max: 1, on: [OK]}}"), 3, /unknown retry rule "OK"/],
  [steps("{node: list, repeat: {max: 2}}"), 3, /repeat needs until/],
  [steps("{node: list, repeat: {until: a, max: 1001}}"), 3, /over the limit of 1000/],
  [steps("{node: list, repeat: {until: a, interval: 2s, timeout: 1s}}"), 3, /timeout is shorter than its interval/],
  [steps("{node: create, repeat: {until: a}}"), 3, /has a cleanup pairing, so it cannot repeat/],
  [steps("{node: create, mutations: [{name: m, expectStatus: [400]}]}"), 3, /a mutation needs set or rawBody/],
  [steps("{node: create, mutationScope: isolated}"), 3, /mutationScope needs mutations/],
  [steps("{node: create, knownIssue: {until: 2031-02-30, reason: x}}"), 3, /is not a date/],
  [steps("{node: create, isGoal: true}", "{node: read, isGoal: true}"), 4, /only one step may be the goal/],
  [`intent: {goal: nope}\n${steps("node: create")}`, 1, /intent.goal "nope" is not a step/],
  [`intent: {constraints: {hard: [{applies_to: [create.x]}]}}\n${steps("node: create")}`, 1, /applies_to "create.x"/],
  [`metadata: {graphVersion: 2.0.0}\n${steps("node: create")}`, 1, /written for graph version 2.0.0/],
];

Deno.test("each fault of a plan is reported at its line, all in one report", async () => {
  await using server = serve();
  using project = new Project(server, {
    nodes: NODES,
    plans: Object.fromEntries(BROKEN_PLANS.map(([text], index) => [index, text])),
  });
  const { json } = await project.expect(1, "validate --json");
  const { diagnostics } = json.sections.find(({ name }) => name === "Plans");
  BROKEN_PLANS.forEach(([, line, message], index) => {
    const found = diagnostics.filter(({ source }) => source.file === `plans/${index}.yaml`);
    assert.ok(
      found.some((one) => message.test(one.message) && one.source.line === line),
      `${message} at ${line}: ${JSON.stringify(found)}`,
    );
  });
  const { stderr } = await project.expect(2, "run plan 0");
  assert.match(
    stderr,
    /^aat: line 4: unknown key.*\n --> plans\/0.yaml:4:7\n {2}\|\n4 \| {7}asertions: \[\]\n {2}\| {7}\^{9}\n$/,
  );
  assert.match(
    (await project.expect(1, "validate plan --plan 9 --unfed")).stdout,
    /^Plan validation: FAILED[^]*unfed: needy.a/,
  );
  assert.deepEqual(server.calls, []);
});

Deno.test("faults of the graph and of templates", async () => {
  const messages = async (description, args = "validate --json") => {
    using project = new Project("http://127.0.0.1", description);
    return (await project.expect(1, args)).json.sections.flatMap(({ diagnostics }) =>
      diagnostics.map(({ message }) => message)
    ).join("\n");
  };
  const get = (rest) => ({ call: "GET /", ...rest });
  const template = (name, request, rest) => ({
    [`templates/${name}.yaml`]: { adapter: name, request: { method: "POST", path: "/", ...request }, ...rest },
  });
  const [decoded, related, templates] = await Promise.all([
    messages({
      graph: {
        version: "1",
        edges: [],
        errorDetection: [{ path: "a..b", rule: "exists" }, { path: "a", rule: "equals" }],
      },
      nodes: {
        a: get({
          inputs: {
            x: "enum[a",
            y: { constraints: { min: 2, max: 1, minLength: 0 } },
            z: { constraints: { pattern: "(" } },
          },
          outputs: { o: { elementFields: [{ name: "f", type: "string" }] } },
        }),
      },
    }),
    messages({
      nodes: {
        a: get({ requires: ["b", "ghost"], satisfies: ["a"], cleanup: { node: "b", when: "nope", releasedBy: ["a"] } }),
        b: get({
          requires: ["a"],
          satisfies: ["b"],
          cleanup: "a",
          inputs: { x: { default: { from: "c.id" } }, y: { type: "integer[]", default: [1, 2] } },
          outputs: { o: { fromInput: "zz" } },
        }),
      },
    }, "validate graph --json"),
    messages({
      nodes: {
        a: get({ adapter: "missing" }),
        b: get({ call: "GET /{{nope}}", transform: "x = = 1" }),
        c: get({ outputs: { id: { rule: false } } }),
      },
    }).then(async (first) =>
      first + await messages({
        nodes: { a: get() },
        files: {
          ...template("t1", { body: "{{?a}}" }),
          ...template("t2", { rpc: "a.B/C" }),
          ...template("t3", { form: { a: null, b: [[1]] } }),
          ...template("t4", { form: { a: "1" }, body: "x" }),
          ...template("t5", {}, { response: { extract: { a: { path: "a", optional: true, default: 1 } } } }),
        },
      })
    ),
  ]);
  const expected = [
    [
      decoded,
      /version must be X.Y.Z/,
      /"edges" in graph is not supported/,
      /invalid path "a..b"/,
      /equals needs a value/,
      /invalid type "enum\[a"/,
      /min is above max/,
      /invalid pattern/,
      /elementFields needs a list type/,
    ],
    [
      related,
      /requires\/satisfies cycle detected: a → b → a/,
      /"ghost", which no node satisfies/,
      /cleanup cycle: a → b → a/,
      /when reads "nope"/,
      /names the node itself/,
      /node "c" not found/,
      /a single value, where integer\[\] takes a list/,
      /no input "zz"/,
    ],
    [
      templates,
      /adapter "missing" not found/,
      /\{\{nope\}\} in the path is not an input of b/,
      /Lua syntax error/,
      /declares the output "id", but the template "c" does not extract it/,
      /never closed/,
      /rpc cannot be used in an HTTP template/,
      /"a" has no value/,
      /list directly in a list/,
      /body or form, not both/,
      /optional or default, not both/,
    ],
  ];
  for (const [text, ...patterns] of expected) for (const pattern of patterns) assert.match(text, pattern);
});

Deno.test("validate warns once of each multipart or TLS file that is missing, used or not", async () => {
  const upload = (adapter, multipart) => ({ adapter, request: { method: "POST", path: "/", multipart } });
  const environments = {
    one: { apiBaseUrl: "https://127.0.0.1", tls: { caFile: "ca.pem", certFile: "me.pem", keyFile: "keys" } },
    two: { extends: "one", grpc: { tls: { caFile: "other.pem" } } },
  };
  using project = new Project("", {
    nodes: { a: { call: "POST /", inputs: { name: "string" }, multipart: { any: { file: "{{name}}.txt" } } } },
    files: {
      "env.yaml": { environments },
      "me.pem": "",
      "keys/me.key": "",
      "templates/here.txt": "",
      "templates/spare.yaml": upload("spare", { scans: [{ file: "here.txt" }, { file: "gone.png" }] }),
    },
  });
  const [{ json }] = await Promise.all([project.expect(0, "validate --json"), project.expect(1, "validate --strict")]);
  assert.deepEqual(json.sections.flatMap(({ diagnostics }) => diagnostics.map(({ message }) => message)), [
    "the caFile ca.pem does not exist",
    "the keyFile keys is a folder",
    "the caFile other.pem does not exist",
    "the multipart file templates/gone.png does not exist",
  ]);
});

Deno.test("a plan loads alike with a byte order mark and CRLF, and one that is not UTF-8 is refused", async () => {
  const text = steps("node: create\n      asertions: []");
  const utf16 = new Uint8Array(Uint16Array.from(`\ufeff${text}`, (character) => character.charCodeAt(0)).buffer);
  const files = {
    "plans/plain.yaml": text,
    "plans/bom.yml": `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "plans/wide one.yaml": utf16,
    "plans/latin.yaml": new Uint8Array([35, 32, 0xe9, 10]),
  };
  using project = new Project("http://127.0.0.1", { nodes: ITEM_NODES, files });
  const { diagnostics } = (await project.expect(1, "validate --json")).json.sections.at(-1);
  assert.deepEqual(diagnostics.map(({ code, source }) => `${code} ${source.line}:${source.column}`), [
    "unknown-key 4:7",
    "bad-encoding 1:3",
    "unknown-key 4:7",
    "bad-encoding 1:1",
  ]);
});

Deno.test("the idioms of real projects load and run", async () => {
  await using server = serve(({ path }) =>
    path.includes("refuse") ? reply(400, "plain refusal") : {
      id: "a1",
      n: "12",
      data: { slices: [1, 2] },
      rows: [{ id: 1, payload: { city: { stringValue: "Oslo" } } }, { id: 2 }],
    }
  );
  using folder = new Folder({
    "aat-project.yaml":
      "{graph: graph.yaml, templates: templates, environment: env.yaml, defaultEnvironment: dev, plans: [plans, more], workflows: workflows}",
    "compose.yaml": "services: {db: {image: x}}",
    "env.yaml": `
      environments:
        _base:
          vars: {version: 2026-08-26.dahlia, day: 2031-05-06, pace: 1ms}
          apiBaseUrl: \${url}
          headers: {X-Version: "\${version} \${day}"}
          settings:
            minRequestInterval: \${pace}
          overrides: [{match: "*Other", pathRewrite: {prefix: /other}}]
        dev: {extends: _base}
      ---`,
    "graph.yaml": `
      version: 1.0.0
      nodes:
        address: &address
          adapter: address
          description: first
          inputs:
            - {name: count, type: integer, default: {value: 4}}
            - name: unit
              type: enum[cm, in]
              default: in
            - {name: config, type: VectorsConfig, optional: true}
            - {name: places, type: "place[]", optional: true}
            - {name: since, type: date, optional: true}
            - {name: country, type: string, default: NO}
          outputs:
            - {name: addressId, type: string}
            - {name: n, type: integer}
            - {name: last, type: integer}
            - {name: cities, type: "string[]"}
            - {name: slices, type: integer}
          cleanup: {node: ping}
        addressOther:
          <<: *address
          description: second
        ping: {adapter: ping, outputs: []}
        refuse: {adapter: refuse}
      workflows:
        - {name: Base, template: workflows/base.yaml, slots: [{name: how, options: [Ping], default: Ping}]}
        - {name: Ping, kind: slot, template: workflows/ping.yaml}`,
    "workflows/base.yaml": `
      intent: {goal: pinged}
      execution:
        steps:
          - node: address
            values:
              since: AUTOWIRE?
          - slot: how`,
    "workflows/ping.yaml": "execution: {steps: [{id: pinged, node: ping, isGoal: true}]}",
    "templates/address.yml": `
      adapter: address
      request:
        method: POST
        path: /a?n={{count}}{{?since}}&created[gte]={{since}}{{/since}}
        body: '{ {{?config}}"filter": {{config}}, "places": {{places}},{{/config}} "unit": "{{unit}}", "country": "{{country}}"}'
      response:
        extract: {addressId: id, n: n, last: rows.@reverse.0.id, cities: rows.#.payload.city.stringValue, slices: data.slices.#}`,
    "templates/ping.yaml": "{adapter: ping, request: {method: GET, path: /ping}, response: {}}",
    "templates/refuse.yaml": "{adapter: refuse, request: {method: GET, path: /refuse}}",
    "more/recipe.yaml": "{kind: recipe, metadata: {created: 2026-01-15T10:00:00Z}, selection: {workflow: base}}",
    "plans/full.yaml": `
      execution:
        steps:
          - {id: from, node: address}
          - id: to
            node: addressOther
            isGoal: true
            retry: {max: 1, on: [429]}
            values:
              config: {value: {size: 4}}
              places: {value: ["{{from.addressId}}"]}
              since: 2031-05-06
              country: {from: from.addressId}
            assertions:
              - type: predicate
                expr: addressId in ["a1", 'b'] && n == "12" && n > 3 && last == 2 && slices == 2
              - {type: fieldEquals, path: cities, value: [Oslo]}
              - {type: fieldEquals, path: addressId, value: "a{{count - 3}}"}
          - {id: delete, node: refuse, expectFailure: {status: [400]}}`,
  });
  for (const command of ["validate --strict", "run batch"]) {
    const { code, output } = await folder.aat(`${command} --var url=${server.url}`);
    assert.equal(code, 0, output);
  }
  const [first, second] = server.requests;
  assert.deepEqual(first.json, { unit: "in", country: "NO" });
  assert.equal(first.headers.get("x-version"), "2026-08-26.dahlia 2031-05-06");
  assert.equal(second.path, "/other/a?n=4&created[gte]=2031-05-06");
  assert.deepEqual(second.json, {
    filter: { size: 4 },
    places: ["a1"],
    unit: "in",
    country: "a1",
  });
});

Deno.test("the manifest is found by flag, upward, by AAT_PROJECT, or in the user's config; or not needed", async () => {
  await using server = serve(itemStore());
  using project = new Project(server, { nodes: ITEM_NODES, plans: { "deep/p": [{ node: "create" }] } });
  using elsewhere = new Folder({ "config/aat/config.yaml": { default_project: project.path } });
  const paths = [
    "--graph",
    project.at("graph.yaml"),
    "--templates",
    project.at("templates"),
    "--env-config",
    project.at("env.yaml"),
  ];
  const results = await Promise.all([
    project.aat("run plan deep/p", { cwd: project.at("plans/deep") }),
    elsewhere.aat(["run", "--manifest", project.at("aat-project.yaml"), "plan", "deep/p.yaml"]),
    elsewhere.aat("plan list", { env: { AAT_PROJECT: project.path } }),
    elsewhere.aat("validate", { env: { XDG_CONFIG_HOME: elsewhere.at("config") } }),
    elsewhere.aat(["run", "plan", project.at("plans/deep/p.yaml"), ...paths]),
    elsewhere.aat("validate"),
    elsewhere.aat("run plan p --manifest nope.yaml"),
    project.aat("run plan deep/q"),
  ]);
  assert.deepEqual(results.map(({ code }) => code), [0, 0, 0, 0, 0, 2, 2, 2]);
  assert.match(results[2].stdout, /^Found 1 plan\(s\):\n {2}deep\/p +1 step\n$/);
  assert.match(results[4].stdout, /Archive: _output\/runs\/run-/);
  assert.match(
    results.slice(5).map(({ stderr }) => stderr).join(""),
    /no aat-project.yaml found[^]*manifest not found: nope.yaml[^]*did you mean "deep\/p"/,
  );
});
