// Environments, overlays, routing and authentication.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { Project } from "./project.ts";

const NODES = {
  getA: { call: "GET /v1/a{{?n}}?n={{n}}{{/n}}", inputs: { n: { type: "integer", optional: true } } },
  getB: { call: "GET /v1/b" },
};
const PLANS = { p: [{ node: "getA", assertions: [{ type: "status", expect: 200 }] }, { node: "getB" }] };
const literal = (value) => ({ source: "literal", value });
const bearer = (token) => ({ type: "bearer", credentials: { token: literal(token) } });

Deno.test("an environment is built from shared, extends, include and vars", async () => {
  await using server = serve();
  const files = {
    "env.yaml": {
      include: ["local.yaml"],
      shared: { headers: { "X-A": "shared", "X-B": "shared" }, vars: { region: "none" }, auth: bearer("shared-token") },
      environments: {
        _base: { apiBaseUrl: `${server.url}/\${region}/`, headers: { "X-B": "base", "X-C": "base" } },
        us: { extends: "_base", vars: { region: "us" } },
        eu: { extends: "us", vars: { region: "eu" }, auth: { type: "none" } },
        routed: {},
        broken: { apiBaseUrl: "${nope}" },
        loop: { extends: "loop" },
      },
    },
    "local.yaml": { environments: { us: { headers: { "X-C": "included" } } } },
  };
  using project = new Project(server, { nodes: NODES, plans: PLANS, manifest: { defaultEnvironment: "us" }, files });
  await project.expect(0, "run plan p");
  await project.expect(0, "run plan p", { env: { AAT_ENV_NAME: "eu" } });
  await project.expect(0, "run plan p --env us --var region=asia", { env: { AAT_ENV_NAME: "eu" } });
  const seen = server.requests.filter(({ path }) => path.endsWith("a")).map(({ path, headers }) =>
    [path, ...["x-a", "x-b", "x-c", "authorization"].map((name) => headers.get(name))].join(" ")
  );
  assert.deepEqual(seen, [
    "/us/v1/a shared base included Bearer shared-token",
    "/eu/v1/a shared base included ",
    "/asia/v1/a shared base included Bearer shared-token",
  ]);
  const refusals = {
    "--env _base": /is abstract/,
    "--env ue": /environment "ue" not found.*did you mean/,
    "--env broken": /unresolved variable \$\{nope\}/,
    "--env loop": /extends cycle: loop → loop/,
    "--env routed": /no base URL for getA/,
    "--var regoin=x": /--var regoin.*did you mean "region"/,
    "--override getC=http://127.0.0.1": /"getC" matches no node/,
    "--override getA=localhost": /must start with http/,
  };
  await Promise.all(
    Object.entries(refusals).map(async ([flags, message]) =>
      assert.match((await project.expect(2, `run plan p ${flags}`)).output, message)
    ),
  );
  const { stdout } = await project.expect(0, "env list");
  assert.match(
    stdout,
    /^ {2}broken +\(error: unresolved.*\n {2}eu +http.*\/eu\/\n {2}loop +\(error.*\n {2}routed +\(overrides only\)\n {2}us +http.*\n$/,
  );
});

Deno.test("overrides route by node: exact beats glob, the last wins, and overlays add values and expectations", async () => {
  await using server = serve(({ path }) => reply(path.includes("n=-1") ? 400 : 200, {}));
  const at = (name) => `${server.url}/${name}`;
  const overrides = [
    { match: "getB", baseUrl: at("exact"), auth: { type: "none" }, pathRewrite: { strip: "/v1", prefix: "/v2" } },
    { match: "get[AB]", baseUrl: at("first") },
    { match: "get*", baseUrl: at("glob"), values: { n: 1 } },
  ];
  using project = new Project(server, {
    nodes: NODES,
    plans: { ...PLANS, own: { auth: bearer("plan-token"), execution: { steps: PLANS.p } } },
    env: { auth: bearer("env-token"), overrides },
  });
  const run = async (args) => {
    const before = server.requests.length;
    const result = await project.runPlan(0, args);
    return Object.assign(result, {
      seen: server.requests.slice(before).map(({ path, headers }) => `${path} ${headers.get("authorization")}`),
    });
  };
  const routed = await run("p");
  assert.deepEqual(routed.seen, ["/glob/v1/a?n=1 Bearer env-token", "/exact/v2/b null"]);
  assert.equal(routed.archive.steps[1].request.originalUrl, `${server.url}/v1/b`);
  assert.deepEqual((await run(`own --override getB=${at("flag")}`)).seen, [
    "/glob/v1/a?n=1 Bearer plan-token",
    "/flag/v1/b Bearer plan-token",
  ]);
  project.write({
    ".aat-overrides.yaml": {
      auth: bearer("overlay-token"),
      overrides: [{ match: "getA", values: { n: "-1" }, expectFailure: { status: [400] } }, {
        match: "listAll",
        values: { n: 1 },
      }],
    },
  });
  const negative = await run("own");
  assert.equal(negative.seen[0], "/glob/v1/a?n=-1 Bearer overlay-token");
  assert.equal(negative.archive.steps[0].resolutions[0].source, "override_value");
  assert.equal(negative.archive.steps[0].validation.results[0].skipped, true);
  assert.match(negative.stderr, /using .aat-overrides.yaml[^]*the override "listAll" matches no node/);
  assert.deepEqual((await run("p --no-auto-overrides")).seen, routed.seen);
  assert.match((await project.expect(2, "run plan p --env test")).stderr, /--env needs a multi-environment file/);
  assert.equal((await project.expect(0, "env list")).stdout, `Single environment: test (${server.url})\n`);
});

Deno.test("basic credentials go as UTF-8, and an unset variable is named", async () => {
  await using server = serve();
  const auth = {
    type: "basic",
    credentials: { username: literal("zoë"), password: { source: "env", var: "TEST_PASSWORD" } },
  };
  using project = new Project(server, { nodes: NODES, plans: PLANS, env: { auth } });
  assert.match(
    (await project.expect(2, "run plan p")).stdout,
    /needs the environment variable TEST_PASSWORD, which is not set/,
  );
  await project.expect(0, "run plan p", { env: { TEST_PASSWORD: "pä€s" } });
  assert.equal(server.requests.length, 2);
  assert.equal(server.requests[0].headers.get("authorization"), "Basic em/Dqzpww6Tigqxz");
});

Deno.test("OAuth fetches one token for a parallel batch, and a new one when it expires", async () => {
  let lifetime = 3600;
  await using server = serve(({ path, body }, count) =>
    path !== "/token"
      ? {}
      : !body.includes("s3cret")
      ? reply(401, { error: "invalid_client" })
      : { access_token: `access-token-${count}`, expires_in: lifetime, refresh_token: "refresh-me-1" }
  );
  const client = { clientId: literal("app"), clientSecret: literal("s3cret value") };
  const auth = {
    type: "oauth2",
    tokenUrl: `${server.url}/token`,
    grantType: "client_credentials",
    extraParams: { scope: "a b" },
    credentials: client,
  };
  const withAuth = (changes) => ({ auth: { ...auth, ...changes }, execution: { steps: PLANS.p } });
  const plans = {
    "many/a": PLANS.p,
    "many/b": PLANS.p,
    "many/c": PLANS.p,
    password: withAuth({
      grantType: undefined,
      credentials: { ...client, username: literal("u"), password: literal("p") },
    }),
    wrong: withAuth({ credentials: { ...client, clientSecret: literal("wrong-secret") } }),
  };
  using project = new Project(server, { nodes: NODES, plans, env: { auth } });
  const tokenRequests = () => server.requests.splice(0).filter(({ path }) => path === "/token").map(({ body }) => body);
  const { stderr } = await project.expect(0, "run batch many --parallel 3 --verbose-auth");
  assert.deepEqual(tokenRequests(), [
    "grant_type=client_credentials&client_id=app&client_secret=s3cret+value&scope=a+b",
  ]);
  assert.match(stderr, /\[auth\] got the token access-…, good for 3600s/);
  lifetime = 0.0001;
  await project.expect(0, "run plan password");
  assert.deepEqual(
    server.requests.filter(({ path }) => path !== "/token").map(({ headers }) => headers.get("authorization")),
    ["Bearer access-token-1", "Bearer access-token-3"],
  );
  assert.deepEqual(tokenRequests().map((body) => body.split("&client")[0]), [
    "grant_type=password&username=u&password=p",
    "grant_type=refresh_token&refresh_token=refresh-me-1",
  ]);
  assert.match(
    (await project.expect(2, "run plan wrong")).stdout,
    /authentication failed: the token endpoint .* status 401 \{"error":"invalid_client"\}/,
  );
});

Deno.test("a credential that the server echoes, or that a login step returns, reaches no output", async () => {
  const key = "tk-51c9/e07 ab3";
  const session = "sess-0badc0ffee";
  const echoes = {
    plain: key,
    url: encodeURIComponent(key),
    form: key.replace(" ", "+").replace("/", "%2f"),
    base64: btoa(`user:${key}`),
  };
  await using server = serve(({ path }) =>
    path === "/login"
      ? reply(200, { session }, { "Set-Cookie": "sid=cookie-value-1" })
      : reply(500, JSON.stringify({ ...echoes, session, password: "hunter2-by-name" }).replace("/", "\\/"))
  );
  using project = new Project(server, {
    nodes: {
      login: { call: "POST /login", outputs: { session: { display: "Session" } } },
      use: {
        call: "GET /use",
        headers: { Authorization: "Bearer {{session}}" },
        inputs: { session: { default: { from: "login.session" } } },
      },
    },
    plans: { p: [{ node: "login" }, { node: "use" }] },
    files: {
      "env.yaml": {
        environments: {
          dev: {
            apiBaseUrl: server.url,
            auth: { type: "apikey", headerName: "X-Shop", credentials: { key: literal("${k}") } },
          },
        },
      },
    },
  });
  const run = (...flags) => project.expect(1, ["run", "plan", "p", "--env", "dev", "--var", `k=${key}`, ...flags]);
  const text = await run();
  const json = await run("--json", "--dump-state", "-");
  const everything = [text.output, json.output, ...project.list("runs").map((name) => project.read(name))].join("\n");
  for (const leak of ["51c9", echoes.base64.slice(8, 20), session, "cookie-value-1"]) {
    assert.ok(!everything.includes(leak), `${leak} in ${everything}`);
  }
  assert.deepEqual(server.requests[1].headers.get("x-shop"), key);
  assert.equal(everything.includes("hunter2-by-name"), false);
  assert.match((await run("--redact-fields=false")).output, /hunter2/);
  project.write({
    "env.yaml":
      "environment: x\nauth: {type: bearer, credentials: {token: {source: literal, value: hunter2-literal, oops: 1}}}",
  });
  assert.doesNotMatch((await project.expect(2, "run plan p")).output, /hunter2/);
});
