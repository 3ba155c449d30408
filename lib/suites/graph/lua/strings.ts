/** The functions of `string` that Lua 5.1 and fengari disagree on. Matching itself is fengari's, through `find`. */
import { toByteString } from "../../../core/text.ts";
import { encode, lauxlib, lua, type Native, pushByteString, raise, type State, typeName } from "./fengari.ts";
import { reserve } from "./meter.ts";
import { type Conversion, formatFloat, formatInteger, padded } from "./printf.ts";

function binaryAt(L: State, index: number): string {
  return toByteString(lauxlib.luaL_checkstring(L, index));
}

const QUOTED: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\\n", "\r": "\\r", "\0": "\\000" };

const CONVERSIONS: Record<string, (L: State, index: number, conversion: Conversion) => string> = {
  diouxX: (L, index, conversion) => formatInteger(lauxlib.luaL_checkinteger(L, index), conversion),
  eEfgG: (L, index, conversion) => formatFloat(lauxlib.luaL_checknumber(L, index), conversion),
  c: (L, index, conversion) => padded(String.fromCharCode(lauxlib.luaL_checkinteger(L, index) & 255), conversion),
  q: (L, index) => `"${binaryAt(L, index).replace(/["\\\n\r\0]/g, (character) => QUOTED[character])}"`,
  s(L, index, conversion) {
    const text = toByteString(lauxlib.luaL_tolstring(L, index));
    lua.lua_pop(L, 1);
    return padded(text.slice(0, conversion.precision), conversion);
  },
};

function format(L: State): number {
  let index = 1;
  const convert = (whole: string, flags: string, width: string, precision: string | undefined, letter: string) => {
    if (whole === "%%") return "%";
    const letters = Object.keys(CONVERSIONS).find((key) => letter && key.includes(letter));
    if (!letters) raise(L, `invalid option '${whole}' to 'format'`);
    if (++index > lua.lua_gettop(L)) lauxlib.luaL_argerror(L, index, encode("no value"));
    const places = precision === undefined ? undefined : Number(precision);
    return CONVERSIONS[letters](L, index, { flags, width: Number(width), precision: places, letter });
  };
  pushByteString(L, binaryAt(L, 1).replace(/%([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?(.?)/gs, convert));
  return 1;
}

function rep(L: State): number {
  const piece: Uint8Array = lauxlib.luaL_checkstring(L, 1);
  const length = piece.length * Math.max(0, lauxlib.luaL_checkinteger(L, 2));
  // Pushing it makes a second copy.
  reserve(2 * length);
  const bytes = new Uint8Array(length);
  if (length > 0) bytes.set(piece);
  for (let filled = piece.length; filled < length; filled *= 2) bytes.copyWithin(filled, 0, filled);
  lua.lua_pushstring(L, bytes);
  return 1;
}

type Found = { start: number; end: number; captures: number };

/** The first match at or after the byte offset `from`. Pushes its captures, or the whole match if it has none. */
function search(L: State, find: Native, subject: number, pattern: number, from: number): Found | undefined {
  const bytes: Uint8Array = lua.lua_tolstring(L, subject);
  if (from > bytes.length) return undefined;
  const base = lua.lua_gettop(L);
  lua.lua_pushcfunction(L, find);
  lua.lua_pushvalue(L, subject);
  lua.lua_pushvalue(L, pattern);
  lua.lua_pushnumber(L, from + 1);
  lua.lua_call(L, 3, lua.LUA_MULTRET);
  if (lua.lua_isnil(L, base + 1)) return void lua.lua_settop(L, base);
  const start = lua.lua_tonumber(L, base + 1) - 1;
  const end = lua.lua_tonumber(L, base + 2);
  lua.lua_remove(L, base + 1);
  lua.lua_remove(L, base + 1);
  lauxlib.luaL_checkstack(L, 4, null);
  if (lua.lua_gettop(L) === base) lua.lua_pushstring(L, bytes.subarray(start, end));
  return { start, end, captures: lua.lua_gettop(L) - base };
}

/** What `gsub` puts in place of a match, whose captures start at index 4. */
function replacement(L: State, matched: string, captures: number): string {
  if (lua.lua_isstring(L, 3)) {
    return binaryAt(L, 3).replace(/%(.?)/gs, (_, next: string) => {
      if (!/\d/.test(next)) return next || "%";
      if (Number(next) > captures) raise(L, "invalid capture index");
      return next === "0" ? matched : binaryAt(L, 3 + Number(next));
    });
  }
  if (lua.lua_istable(L, 3)) {
    lua.lua_settop(L, 4);
    lua.lua_gettable(L, 3);
  } else {
    lua.lua_pushvalue(L, 3);
    lua.lua_insert(L, 4);
    lua.lua_call(L, captures, 1);
  }
  if (!lua.lua_toboolean(L, 4)) return matched;
  return lua.lua_isstring(L, 4) ? binaryAt(L, 4) : raise(L, `invalid replacement value (a ${typeName(L, 4)})`);
}

/** Unlike 5.3, an empty match counts right after another match. */
function gsub(L: State, find: Native): number {
  const subject = binaryAt(L, 1);
  const anchored = binaryAt(L, 2).startsWith("^");
  const most = Math.min(lauxlib.luaL_optinteger(L, 4, Infinity), anchored ? 1 : Infinity);
  const usable = lua.lua_isstring(L, 3) || lua.lua_istable(L, 3) || lua.lua_isfunction(L, 3);
  lauxlib.luaL_argcheck(L, usable, 3, "string/function/table expected");
  let result = "";
  let copied = 0;
  let count = 0;
  for (let from = 0; count < most; count++) {
    lua.lua_settop(L, 3);
    const found = search(L, find, 1, 2, from);
    if (!found) break;
    const { start, end, captures } = found;
    result += subject.slice(copied, start) + replacement(L, subject.slice(start, end), captures);
    copied = end;
    from = Math.max(end, start + 1);
  }
  reserve(result.length);
  pushByteString(L, result + subject.slice(copied));
  lua.lua_pushnumber(L, count);
  return 2;
}

function gmatch(L: State, find: Native): number {
  lauxlib.luaL_checkstring(L, 1);
  const pattern = binaryAt(L, 2).replace(/^\^/, "%^");
  lua.lua_settop(L, 1);
  pushByteString(L, pattern);
  let from = 0;
  lua.lua_pushcclosure(L, (L: State) => {
    const found = search(L, find, lua.lua_upvalueindex(1), lua.lua_upvalueindex(2), from);
    from = found ? Math.max(found.end, found.start + 1) : Infinity;
    return found?.captures ?? 0;
  }, 2);
  return 1;
}

/** A start past the end of the string means the end. */
function startingWithin(original: Native): Native {
  return (L) => {
    const end = lauxlib.luaL_checkstring(L, 1).length + 1;
    if (lauxlib.luaL_optinteger(L, 3, 1) > end) {
      lua.lua_pushnumber(L, end);
      lua.lua_replace(L, 3);
    }
    return original(L);
  };
}

/** @param original Gives fengari's own function of that name. */
export function stringFunctions(original: (name: string) => Native): Record<string, Native> {
  const find = original("find");
  return {
    format,
    rep,
    find: startingWithin(find),
    match: startingWithin(original("match")),
    gsub: (L) => gsub(L, find),
    gmatch: (L) => gmatch(L, find),
    gfind: (L) => gmatch(L, find),
  };
}
