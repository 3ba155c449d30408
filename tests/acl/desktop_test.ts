// What of the GUI surface needs no display: its flags, its roles, a worker's profile, and the D-Bus wire format.
import assert from "node:assert/strict";
import { readGuiHost } from "../../lib/suites/acl/gui/host.ts";
import { readSuite } from "../../lib/suites/acl/suite/read.ts";
import { decodeReply, encodeCall, wholeMessageLength } from "../../lib/transport/desktop/dbus/message.ts";
import { Folder } from "../support/mod.ts";

const suiteWith = (surface, role) =>
  `suite "s" { scenario "a" { surface = "${surface}" expect "e" { hidden = role("${role}", "OK") } } }`;

Deno.test("a role is held to the surface of its scenario", () => {
  const read = (surface, role) => readSuite({ path: "a.acl", text: suiteWith(surface, role) });
  for (const role of ["AXButton", "push button", "button", "check box"]) assert.equal(read("gui", role).name, "s");
  assert.throws(() => read("gui", "AXButon"), /did you mean "AXButton"/);
  assert.throws(() => read("gui", "gadget"), /unknown role "gadget"/);
  assert.throws(() => read("web", "check box"), /did you mean "checkbox"/);
});

Deno.test("flags for macOS, and flags that do not go together, are refused by name", async () => {
  using folder = new Folder({ "a.acl": suiteWith("gui", "AXButton") });
  const cases = {
    "--gui-macos-bundle-id com.example.Editor": /--gui-macos-bundle-id is for the macOS desktop/,
    "--gui-attach-pid 5 --gui-arg x": /--gui-arg is for launching/,
    "--gui-attach-pid 5 --max-parallel-scenarios 2": /share one mouse/,
  };
  await Promise.all(
    Object.entries(cases).map(async ([flags, message]) => {
      const { code, stderr } = await folder.aat(`acl run a.acl ${flags}`);
      assert.equal(code, 2, stderr);
      assert.match(stderr, message);
    }),
  );
});

Deno.test("a worker's profile is refused where it is for macOS, or contradicts itself", () => {
  using folder = new Folder({
    "mac.acl": 'gui_host "a" { macos_bundle_id = "com.example.Editor" policy_file = "p.yaml" }',
    "both.acl": 'gui_host "a" { executable = "x" target = "launch" attach_pid = 5 }',
  });
  assert.throws(() => readGuiHost(folder.at("mac.acl"), 1000), /neither is macos_bundle_id, policy_file/);
  assert.throws(() => readGuiHost(folder.at("both.acl"), 1000), /attach_pid is for attaching/);
});

Deno.test("a big-endian reply is read, and a call is whole only with its last byte", () => {
  const header = "42 02 00 01 00000008 00000009 0000000f";
  const fields = "05 01 75 00 00000007 08 01 67 00 01 73 00 00";
  const reply = Uint8Array.fromHex(`${header} ${fields} 00000003 c5bc61 00`.replaceAll(" ", ""));
  assert.deepEqual(decodeReply(reply), { serial: 7, error: undefined, values: ["ża"] });
  const call = encodeCall({ to: ["a.b", "/c"], method: "d.e.F", signature: "si", values: ["ż", -1] }, 1);
  assert.equal(wholeMessageLength(call), call.length);
  assert.equal(wholeMessageLength(call.subarray(0, -1)), undefined);
});
