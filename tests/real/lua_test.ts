// Transforms against the reference interpreter, Lua 5.1.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { runTransform } from "../../lib/suites/graph/lua/mod.ts";
import { CASES } from "../suites/graph/lua/cases.ts";
import { findProgram } from "./servers/programs.ts";

const SAMPLING = { seed: 51, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 1000) };

async function reference(expressions) {
  const options = { args: ["-"], env: { LC_ALL: "C" }, stdin: "piped", stdout: "piped" };
  const child = new Deno.Command(findProgram("lua5.1"), options).spawn();
  const script = new Blob(expressions.map((expression) => `do (function() print(${expression}) end)() end\n`));
  const [, { stdout, success }] = await Promise.all([script.stream().pipeTo(child.stdin), child.output()]);
  assert.ok(success);
  return new TextDecoder().decode(stdout).split("\n").slice(0, -1);
}

async function compare(arbitrary) {
  const expressions = await fc.sample(arbitrary, SAMPLING);
  const expected = await reference(expressions);
  for (const [i, expression] of expressions.entries()) {
    let shown;
    runTransform(`print(${expression}) return {}`, { outputs: {}, print: (line) => shown = line });
    assert.equal(shown, expected[i], expression);
  }
}

Deno.test("the expected texts of the Lua cases are what lua5.1 prints", async () => {
  const lines = await reference(CASES.map(([expression]) => expression));
  assert.deepEqual(lines.map((line) => line.replaceAll("\t", " ")), CASES.map(([, expected]) => expected));
});

const number = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }).filter((n) => n !== 0),
  fc.integer({ min: -100_000, max: 100_000 }).map((n) => n / 8),
  fc.integer().map((n) => n / 100),
  fc.maxSafeInteger(),
);
const conversion = (letters) => fc.stringMatching(new RegExp(`^%[-+ 0]{0,2}([1-9][0-9]?)?(\\.1?[0-9])?[${letters}]$`));

// `tostring` is not compared on whole numbers of 15 and 16 digits, which we write in full on purpose.
Deno.test("numbers are written as lua5.1 writes them", async () => {
  await compare(fc.oneof(
    number.filter((n) => !Number.isSafeInteger(n) || Math.abs(n) < 1e14).map(String),
    fc.tuple(conversion("eEfgG"), number).map(([format, n]) => `string.format("${format}", ${n})`),
    fc.tuple(conversion("dixXo"), fc.maxSafeNat()).map(([format, n]) => `string.format("${format}", ${n})`),
    fc.tuple(fc.integer(), fc.constantFrom(..."+-*/%"), fc.integer({ min: 1 })).map((parts) =>
      `(${parts.join(" ")}) / 1e5`
    ),
  ));
});

Deno.test("patterns match and replace as in lua5.1", async () => {
  const subject = fc.stringMatching(/^[ab1 ,()]{0,8}$/);
  const pattern = fc.stringMatching(/^\^?(([ab.,]|%[wsdA]|\[\^,\])[*+?-]?|\((a|%w|\.)[*+-]?\)|\(\)|%b\(\)){0,3}\$?$/);
  const calls = fc.tuple(subject, pattern, fc.stringMatching(/^(x|%[01%-]){0,3}$/), fc.integer({ min: -9, max: 12 }));
  await compare(calls.chain(([s, p, replacement, n]) =>
    fc.constantFrom(
      `("${s}"):gsub("${p}", "${replacement}")`,
      `("${s}"):gsub("${p}", function(a, b) return b or a .. "!" end, ${n})`,
      `("${s}"):find("${p}", ${n})`,
      `("${s}"):match("${p}", ${n})`,
      `(function() local all = "" for a in ("${s}"):gmatch("${p}") do all = all .. a .. "|" end return all end)()`,
    )
  ));
});
