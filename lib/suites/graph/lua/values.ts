/** JSON values into Lua and back, for one run of a script. */
import { ExactNumber, isNumber, type Json, type JsonNumber, toDouble } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { LuaError } from "./errors.ts";
import { decode, encode, lauxlib, lua, type State } from "./fengari.ts";
import { poll } from "./meter.ts";
import { numberText } from "./printf.ts";

type Key = string | number;

export class Values {
  /** The numbers that a double would respell, by the table and key that they were put under. */
  private readonly placed = new WeakMap<object, Map<Key, ExactNumber>>();
  /** Integers past 2^53 by their double, for when a script moves one. `null` when two of them share a double. */
  private readonly large = new Map<number, JsonNumber | null>();
  private readonly path: Key[] = [];
  private readonly open = new Set<object>();

  constructor(private readonly L: State) {}

  push(value: Json | undefined, depth = 0): void {
    const { L } = this;
    if (value === null || value === undefined) return void lua.lua_pushnil(L);
    if (typeof value === "boolean") return void lua.lua_pushboolean(L, value);
    if (typeof value === "string") return void lua.lua_pushstring(L, encode(value));
    if (isNumber(value)) return void lua.lua_pushnumber(L, this.remember(value));
    this.descend(depth, "a value given to the script");
    lua.lua_newtable(L);
    const exact = new Map<Key, ExactNumber>();
    const entries = Array.isArray(value) ? value.map((item, i): [Key, Json] => [i + 1, item]) : Object.entries(value);
    for (const [key, item] of entries) {
      if (item instanceof ExactNumber) exact.set(key, item);
      this.push(key);
      this.push(item, depth + 1);
      lua.lua_rawset(L, -3);
    }
    if (exact.size > 0) this.placed.set(lua.lua_topointer(L, -1), exact);
  }

  /** The value on top of the stack, which stays there. `before` is the number that was put in its place, if any. */
  read(before?: ExactNumber): Json {
    const { L } = this;
    switch (lua.lua_type(L, -1)) {
      case lua.LUA_TBOOLEAN:
        return lua.lua_toboolean(L, -1);
      case lua.LUA_TSTRING:
        return decode(lua.lua_tolstring(L, -1));
      case lua.LUA_TTABLE:
        return this.readTable();
      case lua.LUA_TNUMBER: {
        const number: number = lua.lua_tonumber(L, -1);
        if (before && toDouble(before) === number) return before;
        if (!Number.isFinite(number)) throw this.unfit(numberText(number));
        return this.large.get(number) ?? number;
      }
      default:
        return null;
    }
  }

  private readTable(): Json {
    const { L } = this;
    const table = lua.lua_topointer(L, -1);
    if (this.open.has(table)) throw this.unfit("a table that contains itself");
    this.descend(this.path.length, "the script's result");
    this.open.add(table);
    const entries: [Key, Json][] = [];
    for (lua.lua_pushnil(L); lua.lua_next(L, -2); lua.lua_pop(L, 1)) {
      const type = lua.lua_type(L, -2);
      if (type !== lua.LUA_TNUMBER && type !== lua.LUA_TSTRING) {
        throw this.unfit("a key that is not a string or number");
      }
      const key = type === lua.LUA_TNUMBER ? lua.lua_tonumber(L, -2) : decode(lua.lua_tolstring(L, -2));
      this.path.push(key);
      entries.push([key, this.read(this.placed.get(table)?.get(key))]);
      this.path.pop();
    }
    this.open.delete(table);
    const isIndex = (key: Key): boolean => Number.isInteger(key) && +key >= 1 && +key <= entries.length;
    if (!entries.every(([key]) => isIndex(key))) return Object.fromEntries(entries);
    return entries.sort(([a], [b]) => +a - +b).map(([, item]) => item);
  }

  private remember(value: JsonNumber): number {
    const double = toDouble(value);
    if (Math.abs(double) > Number.MAX_SAFE_INTEGER) {
      const known = this.large.get(double);
      this.large.set(double, known === undefined || String(known) === String(value) ? value : null);
    }
    return double;
  }

  private descend(depth: number, what: string): void {
    if (depth >= limit("NESTING")) throw overLimit("NESTING", what);
    lauxlib.luaL_checkstack(this.L, 4, null);
    poll();
  }

  private unfit(what: string): LuaError {
    const place = this.path.length > 0 ? ` at ${this.path.join(".")}` : "";
    return new LuaError(`lua script returned ${what}${place}, which JSON cannot hold`);
  }
}
