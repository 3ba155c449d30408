// Where inputs get their values: sources, pools, selections and expressions.
import assert from "node:assert/strict";
import { serve } from "../../support/mod.ts";
import { assertOutcomes, Project } from "./project.ts";

const PRODUCTS = [
  { sku: "A", price: "19.99", stock: 0, at: { city: "Oslo" } },
  { sku: "B", price: "5", stock: 3, at: { city: "Rome" } },
  { sku: "C", price: "5.00", stock: 9, at: { city: "Lima" } },
];
const OPTIONAL = { type: "any", optional: true };
const NODES = {
  list: {
    call: "GET /products",
    inputs: { q: { optional: true } },
    outputs: {
      products: {
        type: "product[]",
        elementFields: [{ name: "sku", type: "string" }, { name: "price", type: "money" }, {
          name: "stock",
          type: "integer",
        }, { name: "city", type: "string", path: "at.city" }],
      },
      empty: "product[]",
      total: "integer",
      cost: "money",
      nothing: "string",
      absent: { optional: true },
    },
  },
  use: { call: "POST /use", inputs: { a: OPTIONAL, b: OPTIONAL } },
  typed: {
    call: "POST /typed",
    inputs: Object.fromEntries(
      ["integer", "float", "boolean", "date", "datetime", "string"].map((type) => [type, { type, optional: true }]),
    ),
  },
  defaults: {
    call: "POST /defaults",
    inputs: {
      plain: { default: "{{random 4}}" },
      pooled: { default: ["x"] },
      listed: { type: "integer[]", default: { value: [1, 2] } },
      domain: { type: "integer", default: { poolRef: "sizes.big" } },
      spare: { optional: true, default: "spare" },
    },
  },
  needy: { call: "POST /needy", inputs: { a: "string" } },
  picker: {
    call: "POST /picker",
    inputs: {
      sku: { default: { from: "list.products", select: { strategy: "last", field: "sku" } } },
      q: { optional: true, default: { from: "list.total" } },
    },
  },
};

function shop(server, plans) {
  const domain = {
    valuePools: { sizes: { description: "Sizes", type: "integer", values: [1], groups: { big: ["90"] } } },
  };
  return new Project(server, {
    nodes: NODES,
    plans,
    env: { values: { REGION: "eu", HOME_CITY: "file" } },
    manifest: { domain: "domain.yaml" },
    files: { "domain.yaml": domain },
  });
}

const answer = (_, count) => ({ products: PRODUCTS, empty: [], total: 1000 + count, cost: "10.50", nothing: null });

/** Runs `list`, then a step on `use` for each case, whose `a` must come out as expected or fail as the pattern says. */
async function checkInputs(cases, options) {
  await using server = serve(() => answer(undefined, 0));
  const stepOf = (one) => (one.values?.a !== undefined ? one : { values: { a: one } });
  using project = shop(
    server,
    Object.fromEntries(
      Object.entries(cases).map((
        [name, [one]],
      ) => [name, [{ node: "list", values: { q: "query" } }, { node: "use", ...stepOf(one) }]]),
    ),
  );
  const runs = await project.runAll("", options);
  for (const [name, [, expected]] of Object.entries(cases)) {
    assertOutcomes(runs, { [name]: expected instanceof RegExp ? expected : "passed" });
    if (!(expected instanceof RegExp)) {
      assert.deepEqual(runs[name].steps[1].inputs.b ?? runs[name].steps[1].inputs.a, expected, name);
    }
  }
  return runs;
}

Deno.test("every form of step value", async () => {
  const runs = await checkInputs({
    scalar: [2, 2],
    text: ["NO", "NO"],
    list: [["p", { k: "{{env.REGION}}" }], ["p", { k: "eu" }]],
    wrapped: [{ value: { k: 1 } }, { k: 1 }],
    spelledDefault: [{ default: [1] }, [1]],
    raw: [{ default: "{{uuid", raw: true }, "{{uuid"],
    from: [{ from: "list.total" }, 1000],
    fromNull: [{ from: "list.nothing", default: "unused" }, null],
    fromOptional: [{ from: "list.absent" }, undefined],
    fromInput: [{ fromInput: "list.q" }, "query"],
    fromResolved: [{ values: { a: 7, b: { fromResolved: "a" } } }, 7],
    absent: [{}, undefined],
    sequential: [{ pool: ["{{env.NOPE}}", "x", "y"], poolStrategy: "sequential", constraint: 'value != "x"' }, "y"],
    constrained: [{ values: { a: "x", b: { default: "x", pool: ["x", "z"], constraint: "value != a" } } }, "z"],
    poolRef: [{ poolRef: "sizes", constraint: 'value != "1"' }, "90"],
    exhausted: [{ pool: [1, 2], constraint: "value > 5" }, /no value satisfies the constraint value > 5/],
  });
  const sources = (name) => runs[name].steps[1].resolutions.map(({ source }) => source);
  assert.deepEqual(
    ["scalar", "from", "fromInput", "sequential", "absent", "exhausted"].map((name) => sources(name)[0]),
    ["plan_default", "plan_from", "from_input", "fallback_pool", "optional_skip", "error"],
  );
});

Deno.test("every selection strategy", async () => {
  const pick = (select) => ({ from: "list.products", select: { field: "sku", ...select } });
  const named = {
    selections: { item: { from: "list.products", strategy: "max", sortField: "stock" } },
    values: { a: { fromSelection: "item" }, b: { fromSelection: "item.city" } },
  };
  const runs = await checkInputs({
    first: [pick({}), "A"],
    last: [pick({ strategy: "last" }), "C"],
    index: [pick({ strategy: "index", index: 1, filter: "stock > 0" }), "C"],
    match: [pick({ filter: 'price < 6 && stock < "{{list.total}}"' }), "B"],
    random: [pick({ strategy: "random", filter: 'sku == "C"' }), "C"],
    max: [pick({ strategy: "max", sortField: "price" }), "A"],
    tie: [pick({ strategy: "min", sortField: "price" }), "B"],
    quietTie: [pick({ strategy: "min", sortField: "price", onTie: "first" }), "B"],
    byField: [pick({ strategy: "max", field: "stock" }), 9],
    path: [pick({ field: "at.city" }), "Oslo"],
    named: [named, "Lima"],
    failedTie: [pick({ strategy: "min", sortField: "price", onTie: "fail" }), /2 elements tie at price 5/],
    range: [pick({ strategy: "index", index: 3 }), /index 3 is out of range for 3 elements/],
    none: [pick({ filter: "stock > 99" }), /none of the 3 elements matches/],
    noConversion: [pick({ filter: "price == 5" }), /cannot compare string "19.99" with number 5/],
    notNumeric: [pick({ strategy: "min" }), /min compares numbers/],
    empty: [{ from: "list.empty", select: {} }, /selecting from list.empty: the list is empty/],
  });
  assert.match(runs.tie.steps[1].warnings[0], /2 elements of list.products tie for min price/);
  assert.equal(runs.quietTie.steps[1].warnings, undefined);
  assert.equal(runs.index.steps[1].selections[0].selectedIndex, 1);
  assert.equal(runs.match.steps[1].selections[0].selectedIndex, 1);
  assert.deepEqual(runs.named.steps[1].inputs.a, PRODUCTS[2]);
});

Deno.test("expressions read inputs, outputs and variables, with offsets", async () => {
  const offset = (a, b) => ({ values: { a, b } });
  await checkInputs({
    env: ["{{env.HOME_CITY}}/{{ env.REGION }}", "os/eu"],
    output: ["{{list.total - 500}}", 500],
    places: ["{{list.cost + 1}}", "11.50"],
    float: [offset(0.1, "{{a+0.2}}"), 0.3],
    date: [offset("2024-02-28", "{{a + 2 days}}"), "2024-03-01"],
    seconds: [offset(100, "{{a - 1 Minute}}"), 40],
    wholeList: [offset([1, 2], "{{a}}"), [1, 2]],
    mixed: [offset(5, "n={{a}}"), "n=5"],
    unset: ["{{env.NOPE}}", /\{\{env.NOPE\}\} is empty/],
    wholeNull: ["{{list.nothing}}", null],
    nulled: ["n={{list.nothing}}", /\{\{list.nothing\}\} is null/],
    halfDay: [offset("2024-02-28", "{{a + 12 hours}}"), /a date moves by whole days/],
    notNumber: [offset("x", "{{a + 1}}"), /needs a number/],
  }, { env: { HOME_CITY: "os" } });
});

Deno.test("time expressions follow the run's clock, and generated values differ", async () => {
  await using server = serve();
  const a = [
    "{{today + 7 days}}",
    "{{now - 90 minutes}}",
    "{{unixtime + 1 hours}}",
    "{{uuid}}",
    "{{uuid}}",
    "{{random 64}}",
  ];
  using project = shop(server, { p: [{ node: "use", values: { a } }] });
  const noon = new Date(2031, 4, 30, 12).getTime();
  const [date, now, unix, first, second, random] = (await project.runInstantly("p", {}, noon)).steps[0].inputs.a;
  assert.equal(date, "2031-06-06");
  assert.deepEqual(Date.parse(now), noon - 5_400_000);
  assert.deepEqual(unix, noon / 1000 + 3600);
  assert.match(`${now} ${first} ${random}`, /^[\d-]{10}T[\d:]{8}Z [\da-f]{8}-[\da-f]{4}-4[\da-f-]{21} [\da-z]{64}$/);
  assert.notEqual(first, second);
});

Deno.test("defaults, {} and conversion by type", async () => {
  await using server = serve(answer);
  using project = shop(server, {
    defaults: [{ node: "defaults" }],
    emptied: [{ node: "defaults", values: { plain: {}, pooled: {}, spare: null } }],
    needy: [{ node: "needy", values: { a: {} } }],
    typed: [{
      node: "typed",
      values: { integer: "42", float: "1.5", boolean: "T", date: "2031-05-06T07:00:00Z", string: 5 },
    }],
    kept: [{ node: "typed", values: { integer: 2.9, float: "x", boolean: "maybe", date: "2031-05-06" } }],
    stamps: `
      execution:
        steps:
          - {id: a, node: typed, values: {datetime: 2031-05-06}}
          - {id: b, node: typed, values: {datetime: {pool: [2031-05-06 07:00:00]}}}
          - {id: c, node: typed, values: {datetime: "2031-05-06"}}`,
    nearest: [{ id: "one", node: "list" }, { id: "two", node: "list" }, { node: "picker" }, {
      id: "three",
      node: "list",
    }],
    later: [{ node: "picker" }, { node: "list" }],
    unfed: [{ node: "picker", values: { sku: "A" } }],
  });
  const runs = await project.runAll();
  const inputs = (name) => runs[name].steps[0].inputs;
  assert.deepEqual({ ...inputs("defaults"), plain: inputs("defaults").plain.length }, {
    plain: 4,
    pooled: "x",
    listed: [1, 2],
    domain: 90,
    spare: "spare",
  });
  assert.deepEqual(Object.keys(inputs("emptied")), ["plain", "listed", "domain"]);
  assert.deepEqual(inputs("typed"), { integer: 42, float: 1.5, boolean: true, date: "2031-05-06", string: 5 });
  assert.deepEqual(inputs("kept"), { integer: 2.9, float: "x", boolean: "maybe", date: "2031-05-06" });
  assert.deepEqual(runs.stamps.steps.map((step) => step.inputs.datetime), [
    "2031-05-06T00:00:00Z",
    "2031-05-06T07:00:00Z",
    "2031-05-06",
  ]);
  assert.deepEqual(runs.nearest.steps[2].inputs, { sku: "C", q: runs.nearest.steps[1].outputs.total });
  assert.deepEqual(runs.later.steps.map(({ stepId }) => stepId), ["list", "picker"]);
  assertOutcomes(runs, {
    needy: /required input "a" has no value \(empty step value\)/,
    unfed: /input "q" defaults to list.total, but no other step runs list/,
  });
});

Deno.test("a printed seed repeats the picks", async () => {
  await using server = serve(answer);
  const pool = Array.from({ length: 1000 }, (_, n) => n);
  using project = shop(server, {
    p: [{ node: "use", values: { a: { pool }, b: { pool } } }],
    fixed: [{ node: "use" }],
  });
  const first = await project.runPlan(0, "p");
  const [, seed] = /Seed: (\d+)/.exec(first.stdout);
  const [again, other, fixed] = await Promise.all(
    [`p --seed ${seed}`, `p --seed 1${seed}`, "fixed"].map((args) => project.runPlan(0, args)),
  );
  assert.deepEqual(again.archive.steps[0].inputs, first.archive.steps[0].inputs);
  assert.notDeepEqual(other.archive.steps[0].inputs, first.archive.steps[0].inputs);
  assert.doesNotMatch(fixed.stdout, /Seed/);
});
