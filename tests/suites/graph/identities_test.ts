// Who sends a step: identities, and logins that are plans.
import assert from "node:assert/strict";
import { HANG, reply, serve, spawnAat } from "../../support/mod.ts";
import { NEW_PET, petStore, Plans } from "./standalone.ts";

const LOGIN = {
  params: { user: null },
  outputs: { token: "login.token" },
  steps: [{
    id: "login",
    request: { method: "POST", path: "/login", json: { user: "{{params.user}}" } },
    as: "anonymous",
    save: { token: "body.token" },
    cleanup: "POST /logout",
  }],
};

function loggedIn(user) {
  return {
    type: "bearer",
    credentials: { token: { source: "plan", plan: "login.yaml", values: { user }, output: "token" } },
  };
}

function files(server) {
  const env = {
    environment: "e",
    apiBaseUrl: server.url,
    auth: loggedIn("root"),
    identities: { clerk: loggedIn("clerk") },
  };
  return { "login.yaml": LOGIN, "env.yaml": env };
}

function callsOf(server) {
  return server.requests.map(({ method, path, headers }) =>
    `${method} ${path} ${headers.get("authorization")?.slice(16) ?? "-"}`
  );
}

Deno.test("each step goes as its identity, and cleanup as the creator, before the logins' own", async () => {
  const store = petStore();
  await using server = serve((request) => (request.path === "/logout" ? {} : store(request)));
  const hidden = { request: "GET {{pet.link}}", check: "status == 404" };
  const steps = [{ ...NEW_PET, as: "clerk" }, hidden, { ...hidden, as: "anonymous" }, {
    ...hidden,
    as: { headers: { Authorization: "Bearer token-of-{{pet.id}}" } },
  }];
  using plans = new Plans(server, { p: steps, typo: [{ request: "GET /", as: "clerc" }] }, files(server));
  const { output } = await plans.expect(0, "run plan plans/p.yaml --env-config env.yaml --output runs");
  assert.deepEqual(callsOf(server), [
    "POST /login -",
    "POST /pets clerk",
    "POST /login -",
    "GET /pets/p1 root",
    "GET /pets/p1 -",
    "GET /pets/p1 p1",
    "DELETE /pets/p1 clerk",
    "POST /logout -",
    "POST /logout -",
  ]);
  assert.doesNotMatch(output + plans.list("runs").map((file) => plans.read(file)).join(), /token-of-(?:clerk|root)/);
  await plans.expect(0, "run replay latest --output runs");
  assert.match(
    (await plans.expect(2, "run plan plans/typo.yaml --env-config env.yaml")).stderr,
    /did you mean "clerk"/,
  );
  assert.equal(server.requests.length, 9);
});

Deno.test("one login serves a whole batch, and runs again only when its token stops working", async () => {
  let logins = 0;
  await using server = serve(({ path, headers }) => {
    if (path === "/login") return { token: `token-of-session${++logins}` };
    const isLapsed = path === "/late" && headers.get("authorization").endsWith("1");
    return reply(isLapsed || path === "/denied" ? 401 : 200, {});
  });
  const early = Object.fromEntries([..."abcd"].map((name) => [`early/${name}`, [{ request: "GET /early" }]]));
  const late = [{ request: "GET /early" }, { request: "GET /denied", check: "status == 401" }, {
    request: "GET /late",
  }];
  using plans = new Plans(server, { ...early, late }, files(server));
  await plans.expect(0, "run batch plans/early --parallel 4 --env-config env.yaml");
  assert.equal(logins, 1);
  logins = 0;
  server.requests.length = 0;
  await plans.expect(0, "run plan plans/late.yaml --env-config env.yaml");
  assert.deepEqual(callsOf(server).slice(0, 6), [
    "POST /login -",
    "GET /early session1",
    "GET /denied session1",
    "GET /late session1",
    "POST /login -",
    "GET /late session2",
  ]);
});

Deno.test("recovery logs in again, and cleans up as the creator", async () => {
  const store = petStore();
  await using server = serve((request) => ({ "/slow": HANG, "/logout": {} })[request.path] ?? store(request));
  using plans = new Plans(server, { p: { as: "clerk", steps: [NEW_PET, { request: "GET /slow" }] } }, files(server));
  const child = spawnAat("run plan plans/p.yaml --env-config env.yaml", { cwd: plans.path });
  await server.received(3);
  child.kill("SIGKILL");
  await child.output();
  assert.doesNotMatch(plans.list("_output").map((file) => plans.read(file)).join(), /token-of/);
  await plans.expect(0, "recover");
  assert.equal(store.pets.size, 0);
});
