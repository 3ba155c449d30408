/** What a script can call: Lua 5.1's base, `string`, `table` and `math`, less whatever loads code or reaches the host. */
import { encode, lauxlib, lua, lualib, type Native, type State } from "./fengari.ts";
import { rethrowStop } from "./meter.ts";
import { mathFunctions, tonumber } from "./numbers.ts";
import { stringFunctions } from "./strings.ts";
import { TABLE_FUNCTIONS } from "./tables.ts";

/** Names that are unsafe, or that Lua 5.1 does not have. */
const REMOVED = {
  _G: ["collectgarbage", "dofile", "load", "loadfile", "rawlen"],
  string: ["dump", "pack", "packsize", "unpack"],
  table: ["move", "pack", "unpack"],
  math: ["maxinteger", "mininteger", "tointeger", "type", "ult"],
};

/** A script may catch its own errors, but not the one that stops it. */
function stoppable(protectedCall: Native): Native {
  return (L) => {
    const count = protectedCall(L);
    rethrowStop();
    return count;
  };
}

export function openLibraries(L: State, globals: Record<string, Native>, random: () => number): void {
  const openers = {
    _G: lualib.luaopen_base,
    string: lualib.luaopen_string,
    table: lualib.luaopen_table,
    math: lualib.luaopen_math,
  };
  for (const [name, open] of Object.entries(openers)) lauxlib.luaL_requiref(L, encode(name), open, 1);
  lua.lua_settop(L, 0);

  function original(library: string, name: string): Native {
    lua.lua_getglobal(L, encode(library));
    lua.lua_getfield(L, -1, encode(name));
    const native = lua.lua_tocfunction(L, -1);
    lua.lua_pop(L, 2);
    return native;
  }

  const plainTonumber = original("_G", "tonumber");
  const added: Record<string, Record<string, Native>> = {
    _G: {
      ...globals,
      unpack: original("table", "unpack"),
      tonumber: (L) => tonumber(L, plainTonumber),
      pcall: stoppable(original("_G", "pcall")),
      xpcall: stoppable(original("_G", "xpcall")),
    },
    string: stringFunctions((name) => original("string", name)),
    table: TABLE_FUNCTIONS,
    math: mathFunctions(random),
  };
  for (const [library, names] of Object.entries(REMOVED)) {
    lua.lua_getglobal(L, encode(library));
    for (const name of names) {
      lua.lua_pushnil(L);
      lua.lua_setfield(L, -2, encode(name));
    }
    lauxlib.luaL_setfuncs(L, added[library], 0);
    lua.lua_pop(L, 1);
  }
  lua.lua_pushstring(L, encode("Lua 5.1"));
  lua.lua_setglobal(L, encode("_VERSION"));
}
