import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../../support/command.ts";

/** Limits are read once per process, so each set of scripts gets its own. The last script shows that it lives on. */
async function failures(env, scripts) {
  const module = new URL("../../../../lib/suites/graph/lua/mod.ts", import.meta.url);
  const code = `import { runTransform } from "${module}";
    for (const script of ${JSON.stringify([...scripts, "error('alive')"])}) {
      try { console.log(runTransform(script, { outputs: {} })) } catch (e) { console.log(e.name, e.message) }
    }`;
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", "-q", "--config", join(ROOT, "deno.json"), code],
    env,
    stderr: "inherit",
  }).output();
  const lines = new TextDecoder().decode(stdout).trimEnd().split("\n");
  assert.equal(lines.pop(), "LuaError lua script error: <string>:1: alive");
  assert.equal(lines.length, scripts.length);
  return lines;
}

Deno.test("the time limit stops loops, pcall, error handlers and long library calls, and names the line", async () => {
  const lines = await failures({ AAT_LIMIT_SCRIPT_MS: "400" }, [
    "\nwhile true do end",
    "\nwhile true do pcall(function() while true do end end) end",
    "\nxpcall(error, function() while true do end end)",
    "\nlocal at = ('a'):rep(300):find('.-.-.-.-.-.-b')",
  ]);
  for (const line of lines) {
    assert.match(line, /^LuaError .*<string>:2: context deadline exceeded.*AAT_LIMIT_SCRIPT_MS/);
  }
});

Deno.test("a script cannot exhaust memory, or catch the refusal", async () => {
  const lines = await failures({ AAT_LIMIT_SCRIPT_BYTES: "32000000", AAT_LIMIT_SCRIPT_MS: "60000" }, [
    "\nlocal s = ('x'):rep(1e10)",
    "\nlocal s = 'x' while true do s = s .. s end",
    `\nlocal s = ('x'):rep(8e6) s = s${" .. s".repeat(100)}`,
    "\nlocal t = {} while true do t[#t + 1] = {} end",
    "\nlocal s = ('x'):rep(1e5) s = s:gsub('.', s)",
    "\nlocal s, t = ('x'):rep(1e6), {} for i = 1, 1e4 do t[i] = s end s = table.concat(t)",
    "\nwhile true do pcall(string.rep, 'x', 1e10) end",
    "\nxpcall(function() local s = ('x'):rep(1e10) end, function() while true do end end)",
  ]);
  for (const line of lines) assert.match(line, /^LuaError .*<string>:2: the script is over .*AAT_LIMIT_SCRIPT_BYTES/);
});
