import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { readSuite } from "../../lib/suites/acl/suite/read.ts";
import { aat, Folder, reply, ROOT, serve } from "../support/mod.ts";
import { contractOf, PRD } from "./provider.ts";
import { EVERY_STEP, suiteOf } from "./samples.ts";

const A = 'target = css("a")';
const BAD_STEPS = {
  type: "navigate { url = 1 }",
  number_range: "viewport { width = 1.5 height = 1 }",
  list_empty: `select { ${A} values = [] }`,
  attribute_required: "click {}",
  attribute_unknown: 'click { tagret = css("a") }',
  attribute_unexpected: `expect { text = "a" ${A} }`,
  condition_required: "expect {}",
  condition_ambiguous: 'wait { text = "a" url = "b" }',
  action_unknown: "constructor {}",
  action_nested: "snapshot { inner {} }",
  operation_unknown: 'tab { operation = "open" }',
  modifier_unknown: 'wheel { delta_y = 1 modifiers = ["ctrl"] }',
  modifier_duplicate: 'wheel { delta_y = 1 modifiers = ["alt", "alt"] }',
  wheel_delta_required: "wheel { delta_y = 0 }",
  load_state_unknown: 'wait { load = "load" }',
  layout_relation_unknown: `expect { ${A} relative_to = css("b") layout = "over" }`,
  layout_tolerance_limit: `expect { ${A} relative_to = css("b") layout = "above" tolerance_px = 1025 }`,
  layout_target_unstable: `expect { ${A} relative_to = ref("@e1") layout = "above" }`,
  hidden_target_unstable: 'wait { hidden = ref("@e1") }',
  visible_count_target_unstable: 'expect { target = ref("@e1") visible_count = 1 }',
  rendered_texts_limit: `expect { ${A} rendered_texts = [${'"a" '.repeat(257)}] }`,
  selected_value_duplicate: `expect { ${A} selected_values = ["a", "a"] }`,
  viewport_coverage_percent_limit: `expect { ${A} viewport_coverage_at_least = 101 }`,
  viewport_coverage_threshold_trivial: `expect { ${A} viewport_coverage_at_most = 100 }`,
  target_invalid: 'click { target = role("button") }',
  target_observation_only: 'click { target = ref("@u1") }',
  frame_target_invalid: 'frame { target = "main" }',
  route_invalid: 'network_route { pattern = "*" abort = true body = "" }',
  stability_range: 'expect { text = "a" stable_for_ms = 9 }',
  stability_interval: 'expect { text = "a" stable_for_ms = 10 sample_interval_ms = 11 }',
  stability_sample_limit: 'expect { text = "a" stable_for_ms = 60000 }',
  stability_duration_required: 'expect { text = "a" sample_interval_ms = 10 }',
  label_required: "snapshot\t{}",
  identifier_invalid: 'snapshot "a b" {}',
  step_duplicate: 'snapshot {}\nsnapshot "s1" {}',
  step_required: "",
};
const ONE = 'scenario "a" { surface = "web" snapshot "s" {} }';
const BAD_SUITES = {
  suite_required: "",
  scenario_required: 'suite "a" {}',
  scenario_duplicate: `suite "a" { ${ONE} ${ONE} }`,
  block_unknown: 'suite "a" { hook "b" {} }',
  surface_unknown: suiteOf("snapshot {}", 'surface = "cli"'),
  ...Object.fromEntries(Object.entries(BAD_STEPS).map(([code, steps]) => [code, suiteOf(steps)])),
};

Deno.test("each mistake has its code", () => {
  for (const [code, text] of Object.entries(BAD_SUITES)) {
    assert.throws(() => readSuite({ path: "<inline>", text }), { code: `test.spec.${code}` }, code);
  }
});

Deno.test("check --json prints the suite, and its actions fit the schema", async () => {
  using folder = new Folder({ "a.acl": suiteOf(`expect { hidden = text("a") stable_for_ms = 20 }${EVERY_STEP}`) });
  folder.write({ "c.acl": contractOf('element "a" { role = "button" }'), "prd.md": PRD });
  const [{ json }, { json: schema }] = await Promise.all([
    folder.aat("acl check a.acl --json"),
    aat("acl agent schema"),
  ]);
  const [{ steps, ...scenario }] = json.scenarios;
  assert.equal(json.name, "zoo");
  assert.equal(json.version, 1);
  assert.deepEqual(scenario, {
    id: "feed",
    name: "feed",
    surface: "web",
    timeout_ms: 60000,
  });
  assert.deepEqual(steps[0], {
    id: "s1",
    action: { type: "assert", expectation: { type: "visible", value: { type: "text", value: "a", exact: false } } },
    stability: { stable_for_ms: 20, sample_interval_ms: 20 },
    assertion_mode: "hidden",
  });
  const fits = new Ajv2020({ allowUnionTypes: true }).compile(schema.action_schema);
  for (const { action } of steps) assert.ok(fits(action), action.type);
  assert.equal(new Set(steps.map(({ action }) => action.type)).size, schema.action_schema.oneOf.length);
  assert.ok(!fits({ type: "click" }));
});

Deno.test("a bad suite exits 2 with every error and its line, and no JSON", async () => {
  using folder = new Folder({ "a.acl": suiteOf('clik {}\nclick { tagret = css("a") }') });
  const { code, stdout, stderr } = await folder.aat("acl run a.acl --json");
  assert.equal(code, 2);
  assert.equal(stdout, "");
  assert.match(
    stderr,
    /test\.spec\.action_unknown at suite\.zoo\.scenario\.feed\.clik\.s1: .*did you mean "click".*a\.acl:4:1/s,
  );
  assert.match(stderr, /feed\.click\.s2\.tagret: .*did you mean "target".*a\.acl:5:14/s);
});

Deno.test("stray text warns, and --strict refuses it", async () => {
  using folder = new Folder({ "a.acl": suiteOf("snapshot {};") });
  const [lax, strict] = await Promise.all([folder.aat("acl check a.acl"), folder.aat("acl check a.acl --strict")]);
  assert.equal(lax.code, 0);
  assert.equal(strict.code, 2);
  for (const { stderr } of [lax, strict]) assert.match(stderr, /stray ";".*a\.acl:4:17/s);
});

Deno.test("flags must fit the suite's surfaces, and what is left out says so", async () => {
  using folder = new Folder({ "a.acl": suiteOf("snapshot {}", 'surface = "tui"') });
  const cases = {
    "run a.acl": /--tui-executable/,
    "run a.acl --headed": /--headed has no use/,
  };
  for (const [words, message] of Object.entries(cases)) {
    const { code, stderr } = await folder.aat(`acl ${words}`);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
  }
});

Deno.test("a setup plan's outputs are checked, and its failure stops the scenario", async () => {
  await using server = serve(() => reply(500, {}));
  using folder = new Folder().copy(`${ROOT}/examples/gitea`);
  folder.write({ "browser/typo.acl": folder.read("browser/issue.acl").replace("repository.url", "repository.ur") });
  const env = { GITEA_USER: "u", GITEA_PASSWORD: "password" };
  assert.match((await folder.aat("acl check browser/typo.acl", { env })).stderr, /did you mean "repository\.url"/);
  const { code, json } = await folder.aat(`acl run browser/issue.acl --json --var url=${server.url}`, { env });
  assert.equal(code, 1);
  assert.equal(json.scenarios[0].error.code, "test.run.setup_failed");
  assert.deepEqual(json.scenarios[0].steps, []);
});
