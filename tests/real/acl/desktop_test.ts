// GUI scenarios on real GTK applications, each on a display of its own.
import assert from "node:assert/strict";
import { Desk, guiSuite, launching, sizeOfPng } from "./desktop.ts";
import { errorsOf } from "./support.ts";

/** Runs zenity, and keeps what it answers. */
const ASK = { "ask.sh": 'zenity "$@" >> answers; sleep 5' };
const asking = (...args) => launching("sh", "ask.sh", ...args);

Deno.test("a form is filled by ref and by role, and its password stays out of the output", async () => {
  using desk = new Desk(ASK);
  const ambiguous = 'type { target = role("AXTextField", "") value = "either" }';
  const filled = `
    snapshot {}
    fill { target = ref("@g1.5") value = "ada" }
    type { target = text("ada") value = " $ł" }
    insert_text { value = "!?" }
    press { key = "Backspace" }
    type { target = role("AXSecureTextField", "") value = "correct horse" }
    expect { target = text("ada") value = "ada $ł!" stable_for_ms = 50 }
    expect { layout = "left_of" target = role("AXButton", "Cancel") relative_to = role("button", "OK") }
    expect { focused = role("password text", "") }
    screenshot { path = "form.png" }
    click { target = label("OK") }`;
  const flags = [...asking("--password", "--username"), "--max-parallel-scenarios=2"];
  const { json } = await desk.run(guiSuite({ filled, ambiguous }), flags);
  const [{ status, steps }] = json.scenarios;
  assert.equal(status, "passed", JSON.stringify(errorsOf(json)));
  assert.equal(desk.read("answers"), "ada $ł!|correct horse\n");
  assert.equal(steps[0].output.data.application.name, "zenity");
  const { data: { visual: { width, height } }, evidence: [{ path }] } = steps[9].output;
  assert.deepEqual(sizeOfPng(path), { width, height });
  assert.equal(errorsOf(json).ambiguous.code, "test.driver.gui.target_ambiguous");
  for (const file of desk.list("", /\.jsonl?$/)) assert.doesNotMatch(desk.read(file), /horse/, file);
});

Deno.test("a wrong expectation fails with a screenshot and the nearest elements", async () => {
  using desk = new Desk();
  const scenarios = {
    wrong: 'expect { visible = role("AXButton", "Yess") }',
    stale: 'snapshot {}\nexpect { text = "Go on?" }\nclick { target = ref("@g1.2") }',
    ended: 'click { target = role("AXButton", "No") }\nexpect { hidden = text("Go on?") }',
  };
  const flags = [...launching("zenity", "--question", "--text=Go on?"), "--max-parallel-scenarios=2"];
  const { code, json } = await desk.run(guiSuite(scenarios), flags);
  const { wrong, stale, ended } = errorsOf(json);
  assert.equal(code, 1);
  assert.equal(wrong.code, "test.assert.visible");
  assert.match(wrong.message, /nearest: role\("push button", "Yes"\)/);
  const { width } = sizeOfPng(json.scenarios[0].steps[0].output.evidence[0].path);
  assert.ok(width > 100 && width < 600, `the screenshot is ${width} wide, and should show just the dialog`);
  assert.equal(stale.code, "test.driver.gui.stale_reference");
  assert.equal(ended.code, "test.driver.gui.application_binding_lost");
  assert.match(ended.message, /ended with code 1/);
});

Deno.test("the wheel scrolls a list, and a double click chooses a row", async () => {
  using desk = new Desk(ASK);
  const rows = Array.from({ length: 20 }, (_, at) => `row ${at + 1}`);
  const list = `
    expect { hidden = text("row 20") }
    click { target = text("row 2", true) }
    click { target = text("row 2", true) }
    expect { selected = role("AXCell", "row 2") }
    wheel { target = role("table", "") delta_y = 3000 }
    wait { visible = text("row 20") }
    double_click { target = text("row 20") }`;
  await desk.passes(guiSuite({ list }), asking("--list", "--column=Rows", ...rows));
  assert.equal(desk.read("answers"), "row 20\n");
});

Deno.test("a slider is filled, and dragged between two points of a screenshot", async () => {
  using desk = new Desk();
  const slider = `
    fill { target = role("AXSlider", "") value = "50" }
    snapshot {}
    drag { source = visual_point("@v1", 150, 66) target = visual_point("@v1", 298, 66) }
    expect { target = role("slider", "") value = "100" }
    snapshot {}
    click { target = visual_point("@v2", 5000, 1) }`;
  const { json } = await desk.run(guiSuite({ slider }), [
    ...launching("zenity", "--scale"),
    "--gui-profile=window-vision",
  ]);
  assert.equal(errorsOf(json).slider.code, "test.driver.gui.visual_point_out_of_bounds");
});

Deno.test("menus open, states are read, and a modal dialog keeps input from the window behind it", async () => {
  using desk = new Desk();
  const widgets = `
    expect { target = role("AXPopUpButton", "Middle") value = "Middle" }
    context_click { target = placeholder("Click icon to change mode") }
    expect { visible = role("AXMenuItem", "Select All") }
    press { key = "Escape" }
    check { target = role("radio", "Page 2") }
    expect { unchecked = role("radio", "Page 1") }
    click { target = role("button", "Inform") }
    wait { text = "Do something?" }
    click { target = role("radio", "Page 3") }`;
  const { json } = await desk.run(guiSuite({ widgets }), [
    ...launching("gtk3-widget-factory"),
    "--command-timeout-ms=2000",
  ]);
  assert.match(errorsOf(json).widgets.message, /"Page 3"\) is behind a modal dialog/);
});

Deno.test("GTK 4 is driven too, and a page that it has left is hidden", async () => {
  using desk = new Desk();
  const stack = `
    expect { hidden = text("Inform") }
    type { target = placeholder("Click icon to change mode") value = "abc" }
    expect { target = placeholder("Click icon to change mode") value = "abc" }
    click { target = text("Page 2", true) }
    wait { visible = text("Inform") }
    wait { hidden = text("Sans Regular") }`;
  await desk.passes(guiSuite({ stack }), launching("gtk4-widget-factory"));
});

Deno.test("a Chromium window, as Electron has, is driven by automation id", async () => {
  using desk = new Desk({
    "app.html": `<input id=who value=old><input id=agree type=checkbox checked>
      <button id=save onmouseover="textContent = 'Ready'">Save</button>`,
  });
  const steps = `
    fill { target = automation_id("who") value = "Ada" }
    uncheck { target = automation_id("agree") }
    hover { target = automation_id("save") }
    wait { visible = role("AXButton", "Ready") }
    expect { target = automation_id("who") value = "Ada" }`;
  const quiet = [
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
  ];
  const app = [
    `--user-data-dir=${desk.at("profile")}`,
    "--force-renderer-accessibility",
    `--app=file://${desk.at("app.html")}`,
  ];
  await desk.passes(guiSuite({ steps }), launching("chromium", ...quiet, ...app));
});
