// Every expectation, passing and failing, in one real Chromium.
import assert from "node:assert/strict";
import { Secrets } from "../../../lib/core/secrets.ts";
import { Redactor } from "../../../lib/run/redaction.ts";
import { Artifacts } from "../../../lib/suites/acl/surface/artifacts.ts";
import { carryOut } from "../../../lib/suites/acl/execute/sampling.ts";
import { WebSurface } from "../../../lib/suites/acl/web/surface.ts";
import { RELATIONS } from "../../../lib/suites/acl/suite/action.ts";
import { EXPECT_CONDITIONS } from "../../../lib/suites/acl/suite/expectation.ts";
import { readSuite } from "../../../lib/suites/acl/suite/read.ts";
import { Folder } from "../../support/mod.ts";
import { site, suite } from "./support.ts";

const box = (id, x, y, width, height, more = "") =>
  `<div id=${id} style="position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;${more}"></div>`;

const PAGE = `<h1>Order <b>summary</b></h1>
<label>Name <input id=name value=Ada readonly required></label><input id=mail type=email value=x placeholder=Email>
<button disabled>Submit</button><div aria-disabled=true><button>Inner</button></div><button id=pin aria-pressed=true>Pin</button>
<button id=loose aria-pressed=false>Loose</button><button id=mixed aria-pressed=mixed>Mixed</button>
<label><input id=terms type=checkbox checked aria-checked=false>Terms</label><div role=switch aria-checked=false>Dark</div>
<select multiple aria-label=Status><option value=b selected>Review<option value=c>Draft<option value=a selected>Live</select>
<details id=open open><summary>More</summary></details><button id=shut aria-expanded=false>Menu</button>
<div id=spelt aria-invalid=spelling>x</div><p data-testid=total>  Total
  $42.00</p><ul><li>One<li>Two<li>Two<li hidden>Three</ul><p id=mute aria-hidden=true>Mute</p>
<div style="opacity:0"><p id=faded>Faded</p></div><input id=secret type=hidden value=kept>
<div id=host><span>Slotted</span></div><button id=flash onclick="setTimeout(() => gone.hidden = !gone.hidden, 300)">Flash</button><p id=gone>Soon</p>
${box("a", 600, 100, 100, 100)}${box("twin", 600, 100, 100, 100)}${box("in", 610, 110, 20, 30)}${
  box("far", 800, 300, 50, 50)
}
${box("near", 600, 198, 100, 100)}${box("half", 900, 670, 100, 100)}${box("edge", 900, 720, 100, 100)}
${box("under", 1000, 0, 50, 50)}${box("glass", 1000, 0, 50, 50)}${box("free", 1100, 0, 50, 50)}${
  box("air", 1100, 0, 50, 50, "pointer-events:none")
}
<script>host.attachShadow({mode: "open"}).innerHTML = "<input placeholder=Deep><p>In shadow</p><div aria-hidden=true><slot></slot></div>";
host.shadowRoot.firstChild.focus()</script>`;

/** For each state: a target that has it, and one that does not. */
const STATES = {
  "enabled disabled": ['css("#pin")', 'role("button", "Submit")'],
  "checked unchecked": ['label("Terms")', 'role("switch", "Dark")'],
  "selected unselected": ['role("option", "Review")', 'role("option", "Draft")'],
  "focused unfocused": ['placeholder("Deep")', 'css("#host")'],
  "focus_within focus_outside": ['css("#host")', 'css("ul")'],
  "expanded collapsed": ['css("#open")', 'css("#shut")'],
  "pressed unpressed": ['css("#pin")', 'css("#loose")'],
  "readonly writable": ['label("Name")', 'placeholder("Email")'],
  "required optional": ['label("Name")', 'css("#mail")'],
  "invalid valid": ['css("#mail")', 'css("#terms")'],
};

/** For each relation: a pair of boxes for which it holds, and one for which it does not. */
const LAYOUTS = {
  above: ["a far", "a near"],
  below: ["far a", "near a"],
  left_of: ["a far", "far a"],
  right_of: ["far a", "a far"],
  contains: ["a in", "in a"],
  inside: ["in a", "near a"],
  overlaps: ["a near", "a far"],
  not_overlapping: ["a far", "a near"],
  ...Object.fromEntries(["left", "right", "center_x"].map((edge) => [`aligned_${edge}`, ["a near", "a in"]])),
  ...Object.fromEntries(["top", "bottom", "center_y"].map((edge) => [`aligned_${edge}`, ["a twin", "a near"]])),
  ...Object.fromEntries(["width", "height", "size"].map((size) => [`same_${size}`, ["a near", "a in"]])),
};

const layout = (relation, pair) =>
  `layout = "${relation}" ${pair.replace(/(\w+) (\w+)/, 'target = css("#$1") relative_to = css("#$2")')}`;

/** Each is a condition that holds, then one of the same name that does not. */
const PAIRS = [
  ['text = "Order summary"', 'text = "Three"', "test.driver.web.command_failed"],
  ['text = "In shadow"', 'text = "order summary"', "test.driver.web.command_failed"],
  ['url = "URL/"', 'url = "URL"'],
  ['visible = css("#mute")', 'visible = text("Mute")'],
  ['visible = text("In shadow", true)', 'visible = text("Slotted")'],
  ['hidden = css("#faded")', 'hidden = role("heading", "Order summary")'],
  ['hidden = testid("absent")', 'hidden = css("li")'],
  ['value = "Ada" target = label("Name")', 'value = "ada" target = label("Name")'],
  ['value = "kept" target = css("#secret")', 'value = "" target = css("#secret")'],
  ['selected_values = ["b", "a"] target = role("listbox", "Status")', 'selected_values = [] target = css("select")'],
  ['rendered_text = "Total  $42.00" target = testid("total")', 'rendered_text = "Total" target = testid("total")'],
  ['rendered_text = "summary" target = text("summ")', 'rendered_text = "summary" target = text("Order s")'],
  [
    'rendered_texts = ["One", "Two", "Two"] target = css("li")',
    'rendered_texts = ["Two", "Two", "One"] target = css("li")',
  ],
  ['rendered_texts = [] target = css("dt")', 'rendered_texts = [] target = css("li")'],
  ['visible_count = 3 target = css("li")', 'visible_count = 4 target = css("li")'],
  ['visible_count = 0 target = role("alert", "Oops")', 'visible_count = 0 target = text("Two")'],
  ['in_viewport = css("#half")', 'in_viewport = css("#edge")'],
  ['viewport_coverage_at_least = 50 target = css("#half")', 'viewport_coverage_at_least = 51 target = css("#half")'],
  ['viewport_coverage_at_most = 50 target = css("#half")', 'viewport_coverage_at_most = 49 target = css("#half")'],
  ['pointer_reachable = css("#free")', 'pointer_reachable = css("#under")'],
  ['pointer_reachable = placeholder("Deep")', 'pointer_reachable = css("#edge")'],
  ['disabled = role("button", "Inner")', 'disabled = css("#pin")'],
  ['invalid = css("#spelt")', 'invalid = css("#terms")'],
  [`${layout("above", "a near")} tolerance_px = 2`, `${layout("above", "a near")} tolerance_px = 1`],
  ...Object.entries(LAYOUTS).map(([relation, pairs]) => pairs.map((pair) => layout(relation, pair))),
  ...Object.entries(STATES).flatMap(([names, [has, lacks]]) => {
    const [yes, no] = names.split(" ");
    return [[`${yes} = ${has}`, `${yes} = ${lacks}`], [`${no} = ${lacks}`, `${no} = ${has}`]];
  }),
];

const DRIVER_ERRORS = {
  'unfocused = css("#absent")': "target_not_found",
  'rendered_text = "Two" target = text("Two")': "target_ambiguous",
  'hidden = css("li[")': "target_invalid",
  'unchecked = css("h1")': "state_unsupported",
  'unpressed = css("#mixed")': "state_unsupported",
  'value = "" target = css("h1")': "state_unsupported",
  'enabled = ref("@e1")': "target_invalid",
  'visible = automation_id("x")': "target_unsupported",
};

Deno.test("expectations in Chromium", async (t) => {
  await using server = site({ "/": PAGE });
  using folder = new Folder();
  const { signal } = new AbortController();
  const artifacts = new Artifacts(folder.path, "web", new Redactor(new Secrets()));
  const surface = await WebSurface.open({ cleanupTimeoutMs: 10_000 }, artifacts, { signal, timeoutMs: 3000 });
  const step = (line) => {
    const text = suite({ one: line.replace("URL", server.url) });
    return carryOut(readSuite({ path: "<inline>", text }).scenarios[0].steps[0], surface, signal);
  };
  try {
    await step('navigate { url = "URL/" }');

    await t.step("the cases cover every condition and relation", () => {
      assert.deepEqual(new Set(PAIRS.map(([holds]) => holds.split(" ")[0])), new Set(EXPECT_CONDITIONS));
      assert.deepEqual(new Set(Object.keys(LAYOUTS)), new Set(RELATIONS));
    });

    await t.step("each passes when it holds, and fails under its own code when not", async () => {
      for (const [holds, fails, code = `test.assert.${holds.split(" ")[0]}`] of PAIRS) {
        await assert.doesNotReject(step(`expect { ${holds} }`), holds);
        await assert.rejects(step(`expect { ${fails} }`), { code }, fails);
      }
    });

    await t.step("what cannot be observed proves nothing", async () => {
      for (const [condition, code] of Object.entries(DRIVER_ERRORS)) {
        await assert.rejects(step(`expect { ${condition} }`), { code: `test.driver.web.${code}` }, condition);
      }
    });

    await t.step("the data has A3S Test's keys", async () => {
      const target = { type: "role", role: "button", name: "Submit" };
      const { data: state } = await step('expect { disabled = role("button", "Submit") }');
      assert.deepEqual(state, { target, state: "enabled", expected: false, actual: false });
      const { data: coverage } = await step('expect { target = css("#half") viewport_coverage_at_least = 10 }');
      assert.equal(coverage.intersection_ratio, 0.5);
      assert.equal(coverage.actual_percent, 50);
      assert.equal(coverage.matched, true);
      const { data: reach } = await step('expect { pointer_reachable = css("#free") }');
      assert.equal(reach.sample_count, 9);
      assert.equal(reach.reachable_samples, 9);
    });

    await t.step("a window passes only if the condition lasts", async () => {
      const { data } = await step('expect { visible = css("#gone") stable_for_ms = 100 sample_interval_ms = 25 }');
      assert.equal(data.stability.outcome, "passed");
      assert.ok(data.stability.observed_ms >= 99 && data.stability.samples >= 2 && data.stability.samples <= 5);
      for (const condition of ['text = "Soon"', 'hidden = css("#gone")']) {
        await step('click { target = css("#flash") }');
        await assert.rejects(step(`expect { ${condition} stable_for_ms = 5000 }`), { code: "test.assert.unstable" });
      }
      await assert.rejects(step('expect { hidden = css("#gone") stable_for_ms = 50 }'), { code: "test.assert.hidden" });
    });

    await t.step("a hidden wait probes until the target goes", async () => {
      await step('click { target = css("#flash") }');
      const { data } = await step('wait { hidden = css("#gone") }');
      assert.equal(data.visible, false);
      assert.equal(data.wait.outcome, "matched");
      assert.deepEqual(data.first_visible, { visible: true });
    });
  } finally {
    await surface.close();
  }
});
