/**
 * Plants a different secret in each place that one can enter a test, in each language, against a server that echoes
 * all it has ever been sent. `leaks` then searches every output and every file for them.
 */
import assert from "node:assert/strict";
import { Random } from "../../lib/core/random.ts";
import { utf8 } from "../../lib/core/text.ts";
import { Languages, parameter } from "../pitfalls/languages.ts";
import { reply, serve } from "../support/mod.ts";

const PLACES = [
  // Given by the user.
  ..."auth variable flag header query password literal urlPassword typed".split(" "),
  // Given by the server. Only what a later step does with them tells that `lease` and `ticket` are credentials.
  ..."lease ticket refresh nested cookie responseHeader location".split(" "),
] as const;

const REPORTS = ["junit", "html", "har", "markdown", "tap", "sarif"];
const JSON_TYPE = { "Content-Type": "application/json" };

/** By place. Each has a random core, which is what is searched for, and characters that need escaping. */
export function secretsOf(seed) {
  const random = new Random(seed);
  const core = () => Array.from({ length: 14 }, () => "bcdfghjkmnpqrstvwxz23456789"[random.below(27)]).join("");
  return Object.fromEntries(PLACES.map((place) => [place, `${core()}${["~", ".", "+/", "-"][random.below(4)]}Z9`]));
}

/** `/login` hands out secrets. `/use` refuses, and echoes every request so far in several encodings. */
export function echoingServer(secrets) {
  const seen = [];
  return serve(({ url, path, headers, body }) => {
    if (path === "/") return reply(200, PAGE, { "Content-Type": "text/html" });
    seen.push([path, ...headers.values(), body].join(" "));
    if (url.pathname === "/login") {
      const { lease, ticket, refresh, nested } = secrets;
      return reply(200, { lease, ticket, refresh_token: refresh, credentials: { db: nested }, note: `for ${nested}` }, {
        "Set-Cookie": `sid=${secrets.cookie}; Path=/`,
        "X-Subject-Token": secrets.responseHeader,
        Location: `/next?access_token=${encodeURIComponent(secrets.location)}`,
      });
    }
    const all = seen.splice(0).join(" ");
    return reply(500, { all, escaped: encodeURIComponent(all), packed: utf8(all).toBase64() });
  });
}

const PAGE = `<label>Key <input oninput="console.log(this.value)"></label>
<label>Word <input type="password" oninput="console.log(this.value)"></label>`;

function graphProject(secrets) {
  const text = (from) => ({ type: "string", default: { from } });
  return {
    nodes: {
      login: {
        call: "POST /login?api_key={{apiKey}}",
        inputs: { apiKey: "string", password: "string", other: "string" },
        headers: JSON_TYPE,
        body: `{"password": "{{password}}", "extra": "{{other}}", "client_secret": "${secrets.literal}"}`,
        outputs: { lease: { type: "string", display: "Lease" }, ticket: { type: "string", display: "Ticket" } },
        transform: "print(outputs.lease)\nreturn outputs",
      },
      use: {
        call: "GET /use?access_token={{second}}",
        inputs: { first: text("login.lease"), second: text("login.ticket") },
        headers: { "X-Session-Token": "{{first}}" },
      },
    },
    plans: {
      p: [
        { node: "login", values: { apiKey: secrets.query, password: secrets.password, other: "{{env.ADMIN_PASS}}" } },
        { node: "use" },
      ],
    },
    env: {
      headers: { "X-Vendor-Key": secrets.header },
      auth: { type: "apikey", headerName: "X-Tenant", credentials: { key: { source: "env", var: "TENANT" } } },
    },
  };
}

function arazzoWorkflow(secrets) {
  const login = {
    stepId: "login",
    operationId: "login",
    parameters: [parameter("query", "api_key", secrets.query), parameter("header", "X-Vendor-Key", secrets.header)],
    requestBody: {
      contentType: "application/json",
      payload: { password: secrets.password, extra: "$inputs.adminPass", client_secret: secrets.literal },
    },
    outputs: { lease: "$response.body#/lease", ticket: "$response.body#/ticket" },
  };
  const use = {
    stepId: "use",
    operationId: "use",
    parameters: [
      parameter("header", "Authorization", "Bearer {$steps.login.outputs.lease}"),
      parameter("query", "access_token", "$steps.login.outputs.ticket"),
    ],
    successCriteria: [{ condition: "$statusCode == 200" }],
  };
  return { inputs: { type: "object", properties: { adminPass: { type: "string" } } }, steps: [login, use] };
}

function spectestScenario(secrets) {
  return [
    {
      call: `POST {api}/login?api_key=${encodeURIComponent(secrets.query)}`,
      headers: { "X-Vendor-Key": secrets.header },
      body: { password: secrets.password, client_secret: secrets.literal },
      expect: 200,
      save: { first: "body.lease", second: "body.ticket" },
    },
    { call: "GET {api}/use?access_token={{second}}", headers: { Authorization: "Bearer {{first}}" }, expect: 200 },
  ];
}

function aclSuite(url, secrets) {
  return `suite "s" {
    scenario "type" {
      surface = "web"
      timeout_ms = 60000
      navigate "go" { url = "${url}/" }
      fill "key" { target = label("Key") value = "{{env.ADMIN_PASS}}" }
      fill "word" { target = label("Word") value = "${secrets.typed}" }
      console "log" { path = "console.json" }
      accessibility "tree" { path = "tree.json" }
      expect "wrong" { target = css("label") rendered_text = "other" }
    }
  }`;
}

export class PlantedProject extends Languages {
  constructor(server, readonly secrets) {
    const url = server.url.replace("//", `//ann:${encodeURIComponent(secrets.urlPassword)}@`);
    super(server, {
      aat: graphProject(secrets),
      arazzo: { operations: { login: "POST /login", use: "GET /use" }, workflows: { main: arazzoWorkflow(secrets) } },
      spectest: { main: spectestScenario(secrets) },
      files: { "suite.acl": aclSuite(url, secrets) },
    });
    this.commands = {
      aat: ["run", "plan", "p", "--output", "out/aat", "--dump-state", "out/state.json"],
      arazzo: [
        ..."arazzo run flow.arazzo.yaml main --verbose --output out/arazzo".split(" "),
        ..."--trace out/trace.json --export-run out/run.json".split(" "),
        ...["-i", `adminPass=${secrets.variable}`, "-H", `Private-Token=${secrets.flag}`],
      ],
      spectest: ["spectest", "run", "-t", url, "--report-dir", "out/spectest"],
      acl: ["acl", "run", "suite.acl", "--output", "out/acl"],
    };
  }

  /** Runs a language's test in each way that it can print, and gives `place in output` for each secret that got out. */
  async leaks(language) {
    const env = { TENANT: this.secrets.auth, ADMIN_PASS: this.secrets.variable };
    const reports = REPORTS.flatMap((format) => ["--report", `${format}=out/${language}.${format}`]);
    const outputs = {};
    for (const flags of [[...reports, "--triage"], ["--json", "--events"]]) {
      outputs[flags.at(-1)] = (await this.expect(1, [...this.commands[language], ...flags], { env })).output;
    }
    assert.match(outputs["--events"], /REDACTED/);
    const files = [...this.list("out"), ...this.list(".a3s-test")];
    assert.ok(files.length > REPORTS.length);
    for (const name of files) outputs[name] = this.read(name);
    return Object.entries(this.secrets).flatMap(([place, secret]) => {
      const core = secret.slice(0, 14);
      const traces = [core, ...["", "u", "us"].map((start) => utf8(start + core).toBase64().slice(4, 16))];
      const leaky = Object.keys(outputs).filter((name) => traces.some((trace) => outputs[name].includes(trace)));
      return leaky.map((name) => `${place} in ${name}`);
    });
  }
}
