/** The functions of `table` that fengari lacks, or is stricter about than Lua 5.1. */
import { lauxlib, lua, type Native, raise, type State } from "./fengari.ts";

function lengthOf(L: State): number {
  lauxlib.luaL_checktype(L, 1, lua.LUA_TTABLE);
  return lua.lua_rawlen(L, 1);
}

/** Pops a value into the table. Unlike `lua_rawseti`, it takes an index past 2^31. */
function store(L: State, index: number): void {
  lua.lua_pushnumber(L, index);
  lua.lua_insert(L, -2);
  lua.lua_rawset(L, 1);
}

/** Calls argument 2 with the key and value on top of the stack. Leaves its result, and says whether that ends the loop. */
function visit(L: State): boolean {
  lua.lua_pushvalue(L, 2);
  lua.lua_pushvalue(L, -3);
  lua.lua_rotate(L, -3, -1);
  lua.lua_call(L, 2, 1);
  return !lua.lua_isnil(L, -1);
}

export const TABLE_FUNCTIONS: Record<string, Native> = {
  getn: (L) => (lua.lua_pushnumber(L, lengthOf(L)), 1),
  maxn(L) {
    let largest = 0;
    lengthOf(L);
    for (lua.lua_pushnil(L); lua.lua_next(L, 1); lua.lua_pop(L, 1)) {
      if (lua.lua_type(L, -2) === lua.LUA_TNUMBER) largest = Math.max(largest, lua.lua_tonumber(L, -2));
    }
    lua.lua_pushnumber(L, largest);
    return 1;
  },
  insert(L) {
    const length = lengthOf(L);
    const count = lua.lua_gettop(L);
    if (count !== 2 && count !== 3) raise(L, "wrong number of arguments to 'insert'");
    const position = count === 2 ? length + 1 : lauxlib.luaL_checkinteger(L, 2);
    for (let index = length; index >= position; index--) {
      lua.lua_rawgeti(L, 1, index);
      store(L, index + 1);
    }
    store(L, position);
    return 0;
  },
  remove(L) {
    const length = lengthOf(L);
    const position = lauxlib.luaL_optinteger(L, 2, length);
    if (position < 1 || position > length) return 0;
    lua.lua_rawgeti(L, 1, position);
    for (let index = position; index <= length; index++) {
      lua.lua_rawgeti(L, 1, index + 1);
      store(L, index);
    }
    return 1;
  },
  foreach(L) {
    lengthOf(L);
    for (lua.lua_pushnil(L); lua.lua_next(L, 1); lua.lua_pop(L, 1)) if (visit(L)) return 1;
    return 0;
  },
  foreachi(L) {
    for (let index = 1, length = lengthOf(L); index <= length; index++, lua.lua_pop(L, 2)) {
      lua.lua_pushnumber(L, index);
      lua.lua_rawgeti(L, 1, index);
      if (visit(L)) return 1;
    }
    return 0;
  },
};
