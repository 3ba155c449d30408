// The Windows branches of paths and files, loaded afresh while the runtime claims to be Windows.
import assert from "node:assert/strict";

/** Gives the module, and puts back each replaced member of `Deno` when it is disposed of. */
async function onWindows(name, members) {
  const replaced = { build: { ...Deno.build, os: "windows" }, ...members };
  const before = Object.getOwnPropertyDescriptors(Deno);
  for (const [key, value] of Object.entries(replaced)) Object.defineProperty(Deno, key, { value, configurable: true });
  const restore = () => Object.keys(replaced).forEach((key) => Object.defineProperty(Deno, key, before[key]));
  return { ...await import(`../../lib/core/${name}.ts?windows`), [Symbol.dispose]: restore };
}

Deno.test("drives, shares, backslashes, case and device names", async () => {
  using path = await onWindows("path", { cwd: () => "C:\\Users\\Zoë\\api" });
  assert.deepEqual(
    ["plans\\a.yaml", "..\\..\\..\\..", "D:\\x", "\\\\host\\share\\x\\..\\y"].map((one) => path.resolve(one)),
    ["C:/Users/Zoë/api/plans/a.yaml", "C:/", "D:/x", "//host/share/y"],
  );
  assert.deepEqual(["c:\\users\\ZOË\\API\\Plans", "D:/x"].map((one) => path.relative(".", one)), ["Plans", "D:/x"]);
  assert.deepEqual(["sub\\x", "sub\\..\\..\\x", "D:/Users/Zoë/api"].map((one) => path.isInside(".", one)), [
    true,
    false,
    false,
  ]);
  assert.deepEqual(["console.json", "NUL", "com1.txt", "a:b", "a?", "a.", "a\\b"].filter(path.isPlainName), [
    "console.json",
  ]);
});

Deno.test("a rename that is refused for a moment is tried again", async () => {
  let calls = 0;
  const renameSync = () => {
    if (++calls < 3) throw new Deno.errors.PermissionDenied("in use");
  };
  using files = await onWindows("files", { renameSync });
  files.rename("a", "b");
  assert.equal(calls, 3);
});
