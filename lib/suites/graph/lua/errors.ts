/** Loading a script, and what its failures say. Lines count from the script's first. */
import { decode, encode, lauxlib, lua, type State, typeName } from "./fengari.ts";

/** Any failure of a transform. The message is complete; `line` is for pointing into the template's file. */
export class LuaError extends Error {
  override name = "LuaError";

  constructor(message: string, readonly line?: number) {
    super(message);
  }
}

export interface Failure {
  line?: number;
  message: string;
}

export function scriptError({ line, message }: Failure): LuaError {
  return new LuaError(`lua script error: ${line ? `<string>:${line}: ` : ""}${message}`, line);
}

function withoutPosition(text: string): Failure {
  const [, line, message = text] = /^<string>:(\d+): (.*)$/s.exec(text) ?? [];
  return { line: line ? Number(line) : undefined, message };
}

/** Comments and long strings, which are skipped, and quoted strings. */
const STRINGS = /(?:--)?\[(=*)\[.*?(?:\]\1\]|$)|--[^\r\n]*|(["'])(?:\\\r\n|\\.|(?!\2)[^\\\r\n])*\2?/gs;

/** Lua 5.1 reads an unknown escape, such as `\.`, as the character alone. 5.3 refuses it or gives it a meaning. */
function withPlainEscapes(script: string): string {
  const plain = (escape: string): string => /[abfnrtv\\"'\d\r\n]/.test(escape[1]) ? escape : escape[1];
  return script.replace(STRINGS, (token, _level, quote) => quote ? token.replace(/\\./gs, plain) : token);
}

/** Pushes the compiled script, or says why it does not compile. */
export function compile(L: State, script: string): Required<Failure> | undefined {
  const source = encode(withPlainEscapes(script));
  if (lauxlib.luaL_loadbufferx(L, source, source.length, encode("=<string>"), encode("t")) === lua.LUA_OK) return;
  const { line = 1, message } = withoutPosition(
    decode(lua.lua_tolstring(L, -1) ?? encode("the script is too complex")),
  );
  // An error at the end of the text is on the line after its last, which belongs to the YAML around it.
  return { line: Math.min(line, script.trimEnd().split("\n").length), message };
}

const LINE_ONLY = encode("l");

/** The line that the script is at, or was at when it was stopped. */
export function currentLine(L: State): number | undefined {
  const frame = new lua.lua_Debug();
  for (let level = 0; lua.lua_getstack(L, level, frame); level++) {
    lua.lua_getinfo(L, LINE_ONLY, frame);
    if (frame.currentline > 0) return frame.currentline;
  }
}

/** The operand that holds the key, for the opcodes GETTABLE, SETTABLE and SELF. */
const KEY_OPERAND: Record<number, "B" | "C"> = { 7: "C", 10: "B", 12: "C" };
const FIRST_CONSTANT = 256;

/** The key of the indexing instruction that has just failed. */
function failedKey(L: State): string | undefined {
  const frame = L.ci.previous;
  const instruction = frame.l_code?.[frame.l_savedpc - 1];
  const operand = instruction?.[KEY_OPERAND[instruction.opcode]];
  if (operand === undefined) return undefined;
  const key = operand < FIRST_CONSTANT
    ? L.stack[frame.l_base + operand]
    : frame.func.value.p.k[operand - FIRST_CONSTANT];
  return key.ttisstring() ? key.jsstring() : key.ttisnumber() ? String(key.value) : undefined;
}

/** Reads the error that a message handler has been called with. */
export function failureOf(L: State): Failure {
  const isText = lua.lua_isstring(L, 1) || lauxlib.luaL_callmeta(L, 1, encode("__tostring")) && lua.lua_isstring(L, -1);
  const text = isText ? decode(lua.lua_tolstring(L, -1)) : `(error object is a ${typeName(L, 1)} value)`;
  const { line = currentLine(L), message } = withoutPosition(text);
  const indexing = /^attempt to index a (\w+) value(.*)$/s.exec(message);
  const key = indexing && failedKey(L);
  if (!indexing || typeof key !== "string") return { line, message };
  return { line, message: `attempt to index a non-table object(${indexing[1]}) with key '${key}'${indexing[2]}` };
}
