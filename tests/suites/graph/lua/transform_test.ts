import assert from "node:assert/strict";
import { parseJson } from "../../../../lib/core/json.ts";
import { luaSyntaxError, runTransform } from "../../../../lib/suites/graph/lua/mod.ts";
import { CASES } from "./cases.ts";

function run(script, outputs = "{}", host = {}) {
  const nothing = () => undefined;
  const all = { outputs: parseJson(outputs), jsonPath: nothing, header: nothing, print: nothing, ...host };
  return JSON.stringify(runTransform(script, all));
}

Deno.test("the language is Lua 5.1", () => {
  for (const [expression, expected] of CASES) {
    let shown;
    run(`print(${expression}) return {}`, "{}", { print: (line) => shown = line.replaceAll("\t", " ") });
    assert.equal(shown, expected, expression);
  }
});

Deno.test("a script sees its outputs, the body and the headers, and nothing of earlier scripts or the host", () => {
  const host = { jsonPath: (path) => ({ "a.b": [{ é: "😀" }], "null": null })[path], header: (name) => `<${name}>` };
  const script = `leak = 1
    return {sum = outputs.n + 1, text = json_path("a.b")[1]["é"], null = json_path("null"), h = header("X")}`;
  assert.equal(run(script, '{"n": 1}', host), '{"sum":2,"text":"😀","h":"<X>"}');
  const absent = "leak io os debug coroutine package dofile loadfile load loadstring require module getfenv setfenv " +
    "collectgarbage newproxy string.dump";
  assert.equal(run(`return {${absent.split(" ").join(", ")}}`), "{}");
});

Deno.test("values come back as documented", () => {
  assert.equal(
    run("return outputs", '{"null": null, "empty": {}, "gap": [1, null, 3], "__proto__": [true, "a"]}'),
    '{"empty":[],"gap":{"1":1,"3":3},"__proto__":[true,"a"]}',
  );
  assert.equal(
    run("local t = {[2] = 'b', [1] = 'a'} return 1, {f = print, mixed = {7, k = 8}, t = t, again = t}"),
    '{"f":null,"mixed":{"1":7,"k":8},"t":["a","b"],"again":["a","b"]}',
  );
});

Deno.test("numbers that a script leaves alone keep their digits", () => {
  const exact = '{"ids":[9007199254740993,9007199254740992],"price":5.10,"id":18446744073709551615}';
  assert.equal(run("return outputs", exact), exact);
  assert.equal(
    run("return {moved = outputs.id, price = outputs.price * 2}", exact),
    '{"moved":18446744073709551615,"price":10.2}',
  );
  assert.equal(run("return {key = 'id-' .. outputs.id}", '{"id": 1700000000123456}'), '{"key":"id-1700000000123456"}');
  const jsonPath = () => parseJson("1234567890123456789");
  assert.equal(run("return {id = json_path('id')}", "{}", { jsonPath }), '{"id":1234567890123456789}');
});

Deno.test("math.random uses the host's source, reaches past 2^31, and can be seeded", () => {
  assert.equal(run("return {n = math.random(2^40)}", "{}", { random: () => 0.5 }), '{"n":549755813889}');
  const seeded = "math.randomseed(7) return {n = math.random(1e9)}";
  assert.equal(run(seeded), run(seeded));
});

Deno.test("a failure says what went wrong and on which line", () => {
  const at = (line, text) => [`lua script error: <string>:${line}: ${text}`, line];
  const failures = {
    "": ["lua script must return a table (got nil)"],
    "return outputs, nil": ["lua script must return a table (got nil)"],
    "return 'done'": ["lua script must return a table (got string)"],
    "return {'a'}": ["lua script must return a table keyed by output name (got a list)"],
    "return {a = {b = 0/0}}": ["lua script returned nan at a.b, which JSON cannot hold"],
    "outputs.me = outputs return outputs": [
      "lua script returned a table that contains itself at me, which JSON cannot hold",
    ],
    "\n\nerror('too many')": at(3, "too many"),
    "\nerror({})": at(2, "(error object is a table value)"),
    "return inputs.x": at(1, "attempt to index a non-table object(nil) with key 'x' (global 'inputs')"),
    "\nlocal s = ('a'):gsub('[', '')": at(2, "malformed pattern (missing ']')"),
    "json_path()": at(1, "bad argument #1 to 'json_path' (string expected, got no value)"),
    "local function f() return 1 + f() end f()": at(1, "stack overflow"),
    "x = = 1": at(1, "unexpected symbol near '='"),
  };
  for (const [script, [message, line]] of Object.entries(failures)) {
    assert.throws(() => run(script), { name: "LuaError", message, line }, script);
  }
  assert.throws(() => run("local t = {} for i = 1, 600 do t = {a = t} end return t"), /AAT_LIMIT_NESTING/);
});

Deno.test("a syntax error is found without running the script, and stays within its lines", () => {
  assert.equal(luaSyntaxError("error('not run')"), undefined);
  assert.deepEqual(luaSyntaxError("local a = 1\nreturn a +\n"), { line: 2, message: "unexpected symbol near <eof>" });
  assert.equal(luaSyntaxError("\n\nlocal s = 'open\nreturn s").line, 3);
});
