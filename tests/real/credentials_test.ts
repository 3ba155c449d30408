// One planted credential, echoed by the server in each encoding, reaches no output of any language.
import assert from "node:assert/strict";
import { formEncode } from "../../lib/core/text.ts";
import { standIn } from "../assist/stand_in.ts";
import { LAB_PROTO, serveLab } from "../contract/grpc_server.ts";
import { echoingServer, PlantedProject, secretsOf } from "../secrets/planted.ts";
import { connect } from "../serve/client.ts";
import { api, document, step } from "../suites/arazzo/project.ts";
import { Project } from "../suites/graph/project.ts";
import { reply, serve } from "../support/mod.ts";

const START = "Zq7planted";
const END = "canary4Xw";
const SECRET = `${START}/+&é${END}`;
const base64 = (text) => new TextEncoder().encode(text).toBase64();
const ECHOES = {
  plain: SECRET,
  percent: encodeURIComponent(SECRET),
  form: `k=${formEncode(SECRET)}`,
  nested: JSON.stringify({ k: SECRET }).replace("é", "\\u00e9").replace("/", "\\/"),
  html: SECRET.replace("&", "&amp;"),
  basic: ["", "u:", "use:"].map((user) => base64(user + SECRET)),
};
const TRACES = [START, END, ...["", "u:", "use:"].map((user) => base64(user + SECRET).slice(8, 20))];
/** The second echo starts so near the edge of the screen that it wraps. */
const ECHOING = [
  "--tui-executable=sh",
  "--tui-arg=-c",
  `--tui-arg=read k; printf '%s\\n%68s%s\\ndone' "$k" '' "$k"; read k`,
];
const REPORTS = ["junit", "html", "har", "markdown", "tap", "sarif"];

Deno.test("a planted credential is in no terminal output, JSON, event, archive, report, export, trace, journal, tool or prompt", async () => {
  const page =
    `<label>Key <input oninput="console.log(this.value); out.textContent = this.value"></label><p id="out"></p>`;
  await using server = serve(({ path }) =>
    path === "/"
      ? reply(200, page, { "Content-Type": "text/html" })
      : reply(path === "/make" ? 201 : 500, { id: "i1", ...ECHOES }, { "X-Echo": ECHOES.percent })
  );
  await using model = standIn({ classification: "Undetermined", root_cause: "Unknown.", suggested_fix: "Look." });
  using lab = await serveLab();
  const auth = { type: "apikey", headerName: "X-Tenant", credentials: { key: { source: "env", var: "RPC_KEY" } } };
  using project = new Project(server, {
    nodes: {
      make: { call: "POST /make", outputs: { id: "string", plain: { display: "Echo" } }, cleanup: "drop" },
      drop: { call: "DELETE /{{id}}", inputs: { id: "string" } },
      get: { call: "GET /a" },
    },
    plans: { p: [{ node: "make" }, { node: "get" }] },
    env: { auth: { type: "bearer", credentials: { token: { source: "env", var: "API_TOKEN" } } } },
    files: {
      "rpc/aat-project.yaml": {
        graph: "graph.yaml",
        templates: "templates",
        environment: "env.yaml",
        proto: "lab.proto",
      },
      "rpc/lab.proto": LAB_PROTO,
      "rpc/env.yaml": { environment: "test", apiBaseUrl: lab.target, auth: auth },
      "rpc/graph.yaml": { version: "1.0.0", nodes: { echo: { adapter: "echo", proto: "lab.v1.Lab/Echo" } } },
      "rpc/templates/echo.yaml": { adapter: "echo", protocol: "grpc", request: { rpc: "lab.v1.Lab/Echo" } },
      "rpc/p.yaml": { execution: { steps: [{ node: "echo", assertions: [{ type: "status", expect: 404 }] }] } },
      "api.yaml": api(server.url),
      "flow.arazzo.yaml": document({ main: [step("a")] }),
      "spectest.yaml": `
        version: 1
        input: openapi
        servers: [api]
        apis: ["GET {api}/a"]
        scenarios:
          - id: echo
            name: Echo
            steps:
              - call: GET {api}/a
                headers: { Authorization: "Bearer ${SECRET}" }
                expect: 200`,
      "suite.acl": `
        suite "s" {
          scenario "type" {
            surface = "web"
            timeout_ms = 60000
            navigate "go" { url = "${server.url}/" }
            fill "key" { target = label("Key") value = "{{env.API_TOKEN}}" }
            console "log" { path = "console.json" }
            accessibility "tree" { path = "tree.json" }
            expect "wrong" { target = css("#out") rendered_text = "other" }
          }
        }`,
      "terminal.acl": `
        suite "s" {
          scenario "paste" {
            surface = "tui"
            terminal_paste "key" { text = "{{env.API_TOKEN}}\\n" }
            wait "echo" { text = "done" }
            snapshot "screen" {}
            terminal_recording "all" { path = "all.txt" }
            expect "wrong" { text = "other" }
          }
        }`,
    },
  });
  const commands = {
    aat: ["run", "plan", "p", "--verbose-auth", "--dump-state", "out/state.json", "--output", "out/aat"],
    grpc: ["run", "plan", "rpc/p.yaml", "--manifest", "rpc", "--verbose-auth", "--output", "out/grpc"],
    arazzo: [
      "arazzo",
      "run",
      "flow.arazzo.yaml",
      "main",
      "-H",
      `Authorization: Bearer ${SECRET}`,
      "--trace",
      "out/trace.json",
      "--export-run",
      "out/run.json",
      "--output",
      "out/arazzo",
    ],
    spectest: ["spectest", "run", "-f", "spectest.yaml", "-t", server.url, "--report-dir", "out/spectest"],
    acl: ["acl", "run", "suite.acl", "--output", "out/acl"],
    terminal: ["acl", "run", "terminal.acl", "--output", "out/terminal", ...ECHOING],
  };
  // gRPC metadata is ASCII only.
  const outputs = {};
  const options = { env: { API_TOKEN: SECRET, RPC_KEY: SECRET.replace("é", ""), ...model.env } };
  for (const [language, words] of Object.entries(commands)) {
    const reports = REPORTS.flatMap((format) => ["--report", `${format}=out/${language}.${format}`]);
    for (const more of [[...reports, "--triage"], ["--json"], ["--events"]]) {
      const { output } = await project.expect(1, [...words, ...more], options);
      outputs[`${language} ${more.at(-1)}`] = output;
    }
    assert.match(outputs[`${language} --events`], /REDACTED/, outputs[`${language} --events`]);
    for (const view of ["", "--json"]) {
      const archive = project.list(`out/${language}`, /^archive\.json$/)[0];
      const step = JSON.parse(project.read(archive)).steps.at(-1).stepId;
      outputs[`${language} show ${view}`] =
        (await project.expect(0, `run show ${archive} --step ${step} ${view}`)).output;
    }
  }
  const arazzoTest = ["arazzo", "test", "flow.arazzo.yaml", "-v", "-H", `Authorization: Bearer ${SECRET}`, "--format"];
  const others = [
    [0, ["arazzo", "run", "flow.arazzo.yaml", "main", "-H", `Authorization: Bearer ${SECRET}`, "--dry-run"]],
    ...["tap", "junit", "json"].map((format) => [1, [...arazzoTest, format]]),
  ];
  for (const [code, words] of others) outputs[words.at(-1)] = (await project.expect(code, words)).output;
  await using mcp = await connect(project, "mcp serve", "stdio", options.env);
  outputs.mcp = await mcp.call("execute_plan", { name: "p" });
  for (const tool of ["inspect_archive", "analyze_failure"]) outputs[tool] = await mcp.call(tool, { run_id: "latest" });
  outputs.sample = await mcp.call("get_sample_response", { node: "make" });
  await project.expect(0, "export latest -o latest.aar");
  await project.expect(0, "import latest.aar --output out/imported");
  assert.ok(model.requests.length > 0);
  outputs.model = model.requests.map(({ body }) => body).join();
  const written = [...project.list("out"), ...project.list("out/aat/.journals"), ...project.list(".a3s-test")];
  assert.ok(written.length > 50 && written.some((name) => name.endsWith(".jsonl")), written.join("\n"));
  for (const name of written) outputs[name] = project.read(name);
  assert.deepEqual(Object.keys(outputs).filter((name) => TRACES.some((trace) => outputs[name].includes(trace))), []);
});

Deno.test("a secret planted in any place, in any language, is in no output or file", async () => {
  for (const seed of [101, 102]) {
    const secrets = secretsOf(seed);
    for (const language of ["aat", "arazzo", "spectest", "acl"]) {
      await using server = echoingServer(secrets);
      using project = new PlantedProject(server, secrets);
      assert.deepEqual(await project.leaks(language), [], `${language}, seed ${seed}`);
    }
  }
});
