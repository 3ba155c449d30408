// Every web action, through the real command and a real Chromium.
import assert from "node:assert/strict";
import { HANG, reply } from "../../support/mod.ts";
import { Bench, errorsOf, site, suite } from "./support.ts";

/** Pages call `say` with what happened, and a scripted event does not count. */
const LOG =
  `<p id=log></p><script>const say = (text, e = event) => log.textContent = e?.isTrusted === false ? "fake" : text</script>`;
const said = (text) => `expect { target = css("#log") rendered_text = "${text}" }`;

Deno.test("every kind of target works with every action", async () => {
  const targets = (id, role, name) => [
    `css("#${id}")`,
    `testid("${id}")`,
    `role("${role}", "${name}")`,
    `label("${name}")`,
    `text("${name}")`,
    `ref("@e${{ field: 1, box: 2, list: 3, file: 6, get: 7 }[id]}")`,
  ];
  const control = (id, name, html) =>
    `<p><label for=${id}>${name}</label> ${html.replace(/^<\w+/, `$& id=${id} data-testid=${id}`)}`;
  await using server = site({
    "/": LOG + control("field", "Field", '<input placeholder=Words oninput="say(value)">') +
      control("box", "Box", '<input type=checkbox onchange="say(checked)">') +
      control("list", "List", '<select onchange="say(value, null)"><option>a<option value=b>Bee</select>') +
      control("file", "File", '<input type=file role=button onchange="say(files[0].name)">') +
      control("get", "Get", `<button onclick="location = '/file'">Go</button>`) +
      "<script>for (const type of ['click', 'dblclick', 'contextmenu', 'mouseover', 'wheel']) " +
      "field.parentNode.addEventListener(type, (e) => { say(type); type == 'contextmenu' && e.preventDefault() })</script>",
    "/file": () => reply(200, "content", { "content-disposition": "attachment; filename=a.txt" }),
  });
  const rounds = [0, 1, 2, 3, 4, 5, 6].map((kind) => {
    const pick = (...names) => targets(...names)[kind % 6];
    const field = kind === 6 ? 'placeholder("Words")' : pick("field", "textbox", "Field");
    return `navigate { url = "${server.url}/" }
      snapshot {}
      hover { target = ${pick("get", "button", "Get")} }
      hover { target = ${field} }\n${said("mouseover")}
      click { target = ${field} }\n${said("click")}
      double_click { target = ${field} }\n${said("dblclick")}
      context_click { target = ${field} }\n${said("contextmenu")}
      wheel { target = ${field} delta_y = 5 }\n${said("wheel")}
      fill { target = ${field} value = "naïve" }
      type { target = ${field} value = " Plan+✓" }\n${said("naïve Plan+✓")}
      check { target = ${pick("box", "checkbox", "Box")} }\n${said("true")}
      uncheck { target = ${pick("box", "checkbox", "Box")} }\n${said("false")}
      select { target = ${pick("list", "combobox", "List")} values = ["Bee"] }\n${said("b")}
      focus { target = ${field} }
      expect { focused = css("#field") }
      upload { target = ${pick("file", "button", "File")} paths = ["suite.acl"] }\n${said("suite.acl")}
      download { target = ${pick("get", "button", "Get")} path = "got/${kind}.txt" }`;
  });
  using bench = new Bench();
  const { run_id } = await bench.passes(suite({ all: rounds.join("\n") }), ["--command-timeout-ms=8000"]);
  assert.equal(bench.read(`.a3s-test/runs/${run_id}/all/got/6.txt`), "content");
});

Deno.test("keys, editing, dragging, scrolling and navigation", async () => {
  await using server = site({
    "/":
      `${LOG}<form action=/sent><input id=q name=q onkeydown="say(event.code + event.ctrlKey)"></form><input id=mail type=email value=a@b>
      <input id=day type=date><div id=rich contenteditable><b>old</b></div><textarea id=long>1\n2</textarea>
      <label><input id=fancy type=checkbox style="opacity:0">Fancy</label>
      <p draggable=true ondragstart="event.dataTransfer.setData('text', 'cargo')">Crate</p>
      <p ondragover="return false" ondrop="say(event.dataTransfer.getData('text')); return false">Dock</p>
      <p onpointerdown="window.held = 1">Knob</p><p onpointerup="say('slid' + window.held)">Rail</p>
      <button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = () => say(i.files[0].name); i.click()">Attach</button>
      <button onclick="setTimeout(() => document.body.insertAdjacentHTML('afterbegin', '<a href=/slow>Late</a>'), 200)">Start</button>
      <p id=low style="margin-top:1500px">Low</p>`,
    "/sent": "Sent",
    "/slow": () => new Promise((answer) => setTimeout(answer, 300, reply(200, "slow"))),
  });
  const open = `navigate { url = "${server.url}/" }`;
  using bench = new Bench();
  await bench.passes(
    suite({
      all: `${open}
      fill { target = css("#q") value = "gone" }
      press { key = "Control+a" }\n${said("KeyAtrue")}
      insert_text { value = "a b" }
      press { key = "Shift+c" }
      press { key = "Enter" }
      expect { url = "${server.url}/sent?q=a+bC" }
      ${open}
      type { target = css("#mail") value = ".c" }
      expect { target = css("#mail") value = "a@b.c" }
      fill { target = css("#mail") value = "" }
      expect { target = css("#mail") value = "" }
      fill { target = css("#day") value = "2031-05-06" }
      expect { target = css("#day") value = "2031-05-06" }
      fill { target = css("#rich") value = "new" }
      type { target = css("#rich") value = "er" }
      expect { target = css("#rich") rendered_text = "newer" }
      type { target = css("#long") value = "\\n3" }
      expect { target = css("#long") value = "1\\n2\\n3" }
      check { target = label("Fancy") }
      expect { checked = css("#fancy") }
      drag { source = text("Crate") target = text("Dock") }\n${said("cargo")}
      drag { source = text("Knob") target = text("Rail") }\n${said("slid1")}
      upload { target = role("button", "Attach") paths = ["suite.acl"] }\n${said("suite.acl")}
      wheel { delta_y = 3000 }
      expect { in_viewport = css("#low") }
      click { target = text("Start") }
      click { target = role("link", "Late") }
      expect { url = "${server.url}/slow" }
      wait { url = "**/slow" }
      wait { load = "networkidle" }`,
    }),
    ["--command-timeout-ms=8000"],
  );
});

Deno.test("tabs, frames, dialogs and routes", async () => {
  await using other = site({
    "/": `${LOG}<button style="margin:40px" onclick="say('inner')">Press</button><input placeholder=In>`,
  });
  await using server = site({
    "/":
      `${LOG}<a href=/second target=_blank>Pop</a><iframe title=Pay style="margin:900px 70px;border:9px solid" src="${
        other.url.replace("127.0.0.1", "localhost")
      }/"></iframe>
      <button onclick="say(confirm('Sure?'))">Ask</button><button onclick="say(prompt('Who?'))">Name</button>
      <button onclick="alert('Hi'); say('alerted')">Alert</button>
      <button onclick="fetch('/api/user').then((r) => r.text()).then((t) => say(t, null), () => say('offline', null))">Load</button>`,
    "/second": "<h1>Second</h1><button onclick='window.close()'>Done</button>",
    "/api/user": () => reply(200, "real"),
  });
  using bench = new Bench();
  const { scenarios: [{ steps }] } = await bench.passes(
    suite({
      all: `navigate { url = "${server.url}/" }
      click { target = text("Pop") }
      tab { operation = "switch" tab = "t2" }
      expect { text = "Second" }
      tab { operation = "new" url = "${server.url}/second" label = "more" }
      tab { operation = "list" }
      tab { operation = "close" tab = "more" }
      click { target = text("Done") }
      tab { operation = "switch" tab = "t1" }
      frame { target = css("iframe") }
      click { target = text("Press") }\n${said("inner")}
      fill { target = placeholder("In") value = "x" }
      expect { target = css("input") value = "x" }
      frame { target = main() }
      click { target = text("Ask") }
      dialog { operation = "status" }
      dialog { operation = "dismiss" }\n${said("false")}
      click { target = text("Name") }
      dialog { operation = "accept" text = "Ada" }\n${said("Ada")}
      click { target = text("Alert") }\n${said("alerted")}
      network_route { pattern = "**/api/*" body = "made up" }
      click { target = text("Load") }
      wait { text = "made up" }
      network_route { pattern = "**/user" abort = true }
      click { target = text("Load") }
      wait { text = "offline" }
      network_unroute {}
      click { target = text("Load") }
      wait { text = "real" }`,
    }),
    ["--command-timeout-ms=8000"],
  );
  const tabs = steps[5].output.data.tabs.map(({ id, label, active }) => [id, label, active]);
  assert.deepEqual(tabs, [["t1", undefined, false], ["t2", undefined, false], ["t3", "more", true]]);
  assert.equal(steps[16].output.data.message, "Sure?");
  assert.equal(server.calls.filter((call) => call.includes("/api")).length, 1);
});

Deno.test("evidence is written, archived, and free of passwords", async () => {
  await using server = site({
    "/":
      `<h1>Sign in</h1><form method=post action=/in><input type=password name=p aria-label=Key><button>Go</button></form>
      <script>console.warn("careful", {a: 1}); throw new Error("boom")</script>`,
    "/in": () => reply(303, "", { location: "/home", "set-cookie": "id=cookie-value" }),
    "/home": "Home",
  });
  using bench = new Bench();
  const { run_id, archive_path } = await bench.passes(suite({
    all: `har { operation = "start" }
      trace { operation = "start" }
      video { operation = "start" path = "a.webm" url = "${server.url}/" }
      fill { target = css("input") value = "open sesame!" }
      accessibility { path = "tree.json" }
      viewport { width = 300 height = 200 scale = 2 }
      screenshot { path = "shots/a.png" }
      click { target = text("Go") }
      console { path = "console.json" clear = true }
      page_errors { path = "errors.json" }
      video { operation = "stop" }
      trace { operation = "stop" path = "trace.json" }
      har { operation = "stop" path = "a.har" }`,
  }));
  const at = (name) => bench.at(`.a3s-test/runs/${run_id}/all/${name}`);
  const json = (name) => JSON.parse(bench.read(at(name)));
  const png = new DataView(Deno.readFileSync(at("shots/a.png")).buffer);
  assert.equal(png.getUint32(16), 600);
  assert.equal(png.getUint32(20), 400);
  assert.equal(Deno.readFileSync(at("a.webm")).slice(0, 4).toHex(), "1a45dfa3");
  assert.match(json("tree.json").snapshot, /heading "Sign in" \[level=1, ref=e1\]/);
  assert.equal(json("console.json").messages[0].text, "careful {a: 1}");
  assert.match(json("errors.json").errors[0].text, /^Error: boom/);
  assert.ok(json("trace.json").traceEvents.length > 10);
  const entries = json("a.har").log.entries.filter(({ request }) => !request.url.endsWith(".ico"));
  assert.deepEqual(entries.map(({ request, response }) => `${request.method} ${response.status}`), [
    "GET 200",
    "POST 303",
    "GET 200",
  ]);
  const [archive] = bench.list(archive_path, /^archive\.json$/);
  const { evidence } = JSON.parse(bench.read(archive)).steps[6];
  assert.deepEqual(evidence, [{ kind: "screenshot", path: "evidence/shots/a.png", mediaType: "image/png" }]);
  for (const file of [...bench.list(archive_path), ...bench.list(at(""))]) {
    assert.doesNotMatch(bench.read(file), /sesame|cookie-value/, file);
  }
});

Deno.test("a failure says what was near, and saves a screenshot", async () => {
  await using server = site({
    "/": `<button>Save changes</button><button disabled>Off</button><button onclick="confirm('Sure?')">Ask</button>`,
  });
  const open = `navigate { url = "${server.url}/" }\n`;
  using bench = new Bench();
  const { code, json } = await bench.run(
    suite({
      typo: `${open}click { target = role("button", "Save change") }\nsnapshot {}`,
      disabled: `${open}click { target = text("Off") }`,
      dialog: `${open}click { target = text("Ask") }\nexpect { text = "Off" }`,
      escape: 'screenshot { path = "../../out.png" }',
    }),
    ["--command-timeout-ms=2500", "--max-parallel-scenarios=2"],
  );
  const errors = errorsOf(json);
  assert.equal(code, 1);
  assert.equal(json.status, "failed");
  assert.equal(json.scenarios[0].steps.length, 2);
  const codes = Object.values(errors).map(({ code }) => code.replace("test.driver.web.", ""));
  assert.deepEqual(codes, ["target_not_found", "command_failed", "dialog_open", "artifact_path_invalid"]);
  assert.match(errors.typo.message, /nearest: role\("button", "Save changes"\)/);
  assert.match(errors.disabled.message, /^text\("Off"\) is disabled/);
  assert.deepEqual(bench.list(`.a3s-test/runs/${json.run_id}/typo`).map((path) => path.split("/typo/")[1]), [
    "failures/s2.png",
  ]);
  assert.deepEqual(bench.list(".a3s-test", /out/), []);
});

Deno.test("a click goes to its target or fails, and never reaches what covers the target", async () => {
  const veil =
    `<div id=veil style="position:fixed;inset:0" onmousedown="fetch('/veil')" onclick="fetch('/veil')"></div>`;
  const pay = `<button onclick="this.after('Paid')">Pay</button>`;
  await using server = site({
    "/covered": pay + veil,
    "/lifts": `${pay}${veil}<script>setTimeout(() => veil.remove(), 1200)</script>`,
    "/sudden": `${pay}${veil}<script>veil.hidden = true; onmousemove = () => veil.hidden = false</script>`,
    "/framed": `<iframe src=/plain></iframe>${veil}`,
    "/low": "<div style=height:3000px></div><iframe src=/plain></iframe>",
    "/plain": pay,
    "/parts":
      `<button style=position:relative onclick="this.after('Paid')">Go <b>Pay</b><i style=position:absolute;inset:0>`,
  });
  const paying = (path, before = "") =>
    `navigate { url = "${server.url}${path}" }${before}\nclick { target = text("Pay") }\nexpect { text = "Paid" }`;
  const inFrame = '\nframe { target = css("iframe") }';
  using bench = new Bench();
  const { json } = await bench.run(
    suite({
      covered: paying("/covered"),
      sudden: paying("/sudden"),
      framed: paying("/framed", inFrame),
      lifts: paying("/lifts"),
      low: paying("/low", inFrame),
      parts: paying("/parts"),
    }),
    ["--command-timeout-ms=3000", "--max-parallel-scenarios=2"],
  );
  const errors = errorsOf(json);
  assert.match(errors.covered.message, /is still covered by <div#veil> after 3000 ms/);
  assert.match(errors.sudden.message, /covered by <div#veil>/);
  assert.match(errors.framed.message, /covered by an element outside its frame/);
  for (const id of ["lifts", "low", "parts"]) assert.equal(errors[id], null, id);
  assert.ok(!server.calls.includes("GET /veil"));
});

Deno.test("a wait for a URL ends when that page's document is ready", async () => {
  await using server = site({
    "/": "<script>setTimeout(() => location = '/slow', 300)</script>",
    "/slow": "<p>Head</p><script src=/late.js></script><p id=rest>Rest</p>",
    "/late.js": () => new Promise((answer) => setTimeout(() => answer(reply(200, "")), 800)),
  });
  using bench = new Bench();
  const steps = `navigate { url = "${server.url}/" }\nwait { url = "/slow" }\nexpect { visible = css("#rest") }`;
  await bench.passes(suite({ one: steps }));
});

Deno.test("the terminal shows the failing line, and a screenshot that can be opened", async () => {
  await using server = site({ "/": "<button>Pay</button><p>$41" });
  const steps =
    `navigate { url = "${server.url}/" }\nclick { target = text("Pay") }\nexpect {\ntarget = css("p")\nrendered_text = "$42"\n}`;
  using bench = new Bench({ "suite.acl": suite({ one: steps }) });
  const { code, stdout } = await bench.aat("acl run suite.acl");
  assert.equal(code, 1);
  assert.match(stdout, /to have the text "\$42", got "\$41".*8 \| rendered_text = "\$42"/s);
  assert.equal(Deno.readFileSync(bench.at(/screenshot: (.+)/.exec(stdout)[1])).slice(1, 4).toHex(), "504e47");
});

Deno.test("pages that redirect themselves, animate, change built-ins, or never stop loading", async () => {
  await using server = site({
    "/": "<script>location.replace('/hop')</script>",
    "/hop": "<meta http-equiv=refresh content='0;url=/app'>",
    "/app":
      `${LOG}<script>document.querySelectorAll = Array.prototype.filter = JSON.parse = null; new EventSource("/never")</script>
      <style>@keyframes in { from { translate: 900px } }</style><button style="animation: in .5s" onclick="say('caught')">Slide</button>
      <a href=#part>Part</a> <a href=/empty>Empty</a> <a href=/busy>Busy</a>`,
    "/empty": () => reply(204),
    "/busy": "<img src=/never>Busy page",
    "/never": () => HANG,
  });
  using bench = new Bench();
  await bench.passes(
    suite({
      one: `navigate { url = "${server.url}/" }
        click { target = role("button", "Slide") }\n${said("caught")}
        wait { load = "networkidle" }
        click { target = text("Part") }
        click { target = text("Empty") }
        expect { url = "${server.url}/app#part" }
        click { target = text("Busy") }
        expect { visible = text("Busy page") }`,
    }, 'surface = "web" timeout_ms = 25000'),
  );
});
