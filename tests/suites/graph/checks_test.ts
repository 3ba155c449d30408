// check, save, when and snapshot.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes } from "./project.ts";
import { NEW_PET, petStore, Plans } from "./standalone.ts";

const BODY =
  '{"big": 9007199254740993, "price": 19.90, "none": null, "code": "7", "items": [{"id": 1}, {"id": 2}], "at": "2031-05-06T09:00:00+02:00"}';

function answer({ path }) {
  if (path === "/text") return reply(200, "token=abc");
  if (path === "/moved") return reply(302, "", { Location: "/" });
  return reply(path === "/missing" ? 404 : 200, BODY, { "Content-Type": "application/json", "Set-Cookie": "sid=s1" });
}

/** Each case is a check, what it must say or `passed`, and the path that it is made on. */
const CHECKS = [
  ["body.big == 9007199254740993 && body.big != 9007199254740992 && body.price * 3 == 59.7 && 7 / 2 == 3.5"],
  ['headers["CONTENT-TYPE"].startsWith("application/") && cookies.sid == "s1" && elapsed >= 0 && size(bytes) > 9'],
  ["body.items.all(i, i.id > 0) && body.items.map(i, i.id) == sorted([2, 1]) && !has(body.nope) && body.none == null"],
  ['timestamp(body.at) + duration("1h") == timestamp("2031-05-06T08:00:00Z")'],
  ['subset({"items": [{"id": 1}, {}]}, body) && gjson(body, "items.#") == 2 && jsonpath(body, "$.items[*].id") == [1, 2]'],
  ['matchesSchema(body, "schema.json")', /price/],
  [
    'capture(text, "token=(\\\\w+)") == "abc" && sha256("").startsWith("e3b0") && base64("a") == "YQ=="',
    "passed",
    "/text",
  ],
  ["!has(body.token)", /not JSON/, "/text"],
  ['status == 302 && headers.location == "/"', "passed", "/moved"],
  ["status in [404, 410]", "passed", "/missing"],
  ["status != 500", /returned status 404/, "/missing"],
  ["body.nope != 1", /unknown field "nope"/],
  ["body.nope == body.other", /unknown field "nope"/],
  ["body.code != 7", /cannot compare string "7" with number 7/],
  ["!(body.code in [7, 8])", /string/],
  ["body.items", /expected true or false/],
  ["size(body.items) > 2", /size\(body.items\) was 2/],
  ['body.items[0] == {"id": 2}', /at .id: expected 2, got 1/],
  ["sise(body) > 0", /unknown function "sise" \(did you mean "size"\?\)/, "/never"],
  ["bdy.code == 1", /unknown name "bdy" \(did you mean "body"\?\)/, "/never"],
  ["vars.nope == 1", /vars has no "nope"/, "/never"],
];

Deno.test("a check holds, or says why not, and never passes by accident", async () => {
  await using server = serve(answer);
  const steps = CHECKS.map(([check, , path = "/"], index) => [index, [{ request: `GET ${path}`, check }]]);
  using plans = new Plans(server, Object.fromEntries(steps), {
    "plans/schema.json": '{"properties": {"price": {"type": "integer"}}}',
  });
  assertOutcomes(
    await plans.runAll(),
    Object.fromEntries(CHECKS.map(([, expected = "passed"], index) => [index, expected])),
  );
  assert.equal(server.calls.includes("GET /never"), false);
});

Deno.test("an expression that YAML misreads is said to want quotes", async () => {
  await using server = serve();
  const checks = [
    'body.a == {"a": 1}',
    "!has(body.a)",
    '"a" in body.list',
    "body.a ? 1 : 2",
    'body.a == "x #y"',
    "[subset(1, 2)]",
  ];
  const texts = checks.map((check, index) => [index, `steps:\n  - request: GET /\n    check: ${check}\n`]);
  using plans = new Plans(server, Object.fromEntries(texts));
  const { stdout } = await plans.expect(2, "run batch plans");
  for (const report of stdout.split("it does not load").slice(1)) assert.match(report, /help: .*quote/);
  assert.match(stdout, /0\/6 PASSED, 6 ERROR/);
});

Deno.test("a skipped step never counts as passed, and takes with it the steps that need it", async () => {
  await using server = serve(answer);
  const skipped = { id: "a", request: "GET /a", when: 'environment == "prod"', save: { code: "body.code" } };
  using plans = new Plans(server, {
    some: [skipped, { request: "GET /b/{{a.code}}" }, { request: "GET /c" }],
    all: { when: "1 > 2", steps: [{ request: "GET /d" }] },
    broken: [{ request: "GET /e", when: "env.NOPE == 1" }],
  });
  const { stdout } = await plans.expect(0, "run plan plans/some.yaml");
  assert.match(stdout, /skipped: it needs step "a", which was skipped[^]*PASSED \(1\/3 steps, 2 skipped/);
  assert.match(
    (await plans.expect(0, "run plan plans/all.yaml --report junit=r.xml")).stdout,
    /SKIPPED: 1 > 2 is false/,
  );
  assert.match(plans.read("r.xml"), /<skipped[^>]*1 &gt; 2 is false/);
  await plans.expect(2, "run plan plans/broken.yaml");
  assert.deepEqual(server.calls, ["GET /c"]);
});

Deno.test("vars are evaluated once, --var replaces them, and a saved secret is hidden", async () => {
  await using server = serve(() => ({ pin: "secret-pin-7731" }));
  const steps = [
    { id: "a", request: "GET /{{vars.name}}/{{vars.size}}", save: { pin: { value: "body.pin", secret: true } } },
    { request: "GET /{{vars.name}}/{{a.pin}}" },
  ];
  using plans = new Plans(server, { p: { vars: { name: "{{uuid}}", size: "s" }, steps } });
  await plans.expect(0, "run plan plans/p.yaml --var size=xl --output runs");
  const [, name] = server.requests[0].path.split("/");
  assert.deepEqual(server.calls, [`GET /${name}/xl`, `GET /${name}/secret-pin-7731`]);
  assert.doesNotMatch(plans.list("runs").map((file) => plans.read(file)).join(), /secret-pin/);
  assert.match((await plans.expect(2, "run plan plans/p.yaml --var sise=xl")).stderr, /did you mean "size"/);
});

Deno.test("repeat follows page numbers by expressions", async () => {
  await using server = serve(({ url }) => ({ last: url.searchParams.get("page") === "3" }));
  const repeat = { next: { page: "inputs.page + 1" }, until: "body.last" };
  using plans = new Plans(server, { p: [{ request: "GET /?page={{page}}", values: { page: 1 }, repeat }] });
  await plans.expect(0, "run plan plans/p.yaml");
  assert.deepEqual(server.calls, ["GET /?page=1", "GET /?page=2", "GET /?page=3"]);
});

Deno.test("a snapshot masks what the run made, and fails when it is missing or the body has changed", async () => {
  const store = petStore();
  let colour = "brown";
  await using server = serve((request) =>
    store({ ...request, json: { ...request.json, colour, seen: Math.random() } })
  );
  const request = { ...NEW_PET.request, json: { chip: "{{uuid}}" } };
  using plans = new Plans(server, { p: [{ ...NEW_PET, request, snapshot: { ignore: ["seen"] } }] });
  assert.match((await plans.expect(1, "run plan plans/p.yaml")).stdout, /--update-snapshots/);
  await plans.expect(0, "run plan plans/p.yaml --update-snapshots");
  await plans.expect(0, "run batch plans");
  colour = "white";
  assert.match((await plans.expect(1, "run plan plans/p.yaml")).stdout, /colour: expected "brown", got "white"/);
});
