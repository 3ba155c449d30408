/** `tonumber`, and the functions of `math` that fengari lacks or limits to 32 bits. */
import { Random } from "../../../core/random.ts";
import { toByteString } from "../../../core/text.ts";
import { lauxlib, lua, type Native, raise, type State } from "./fengari.ts";

function numeric(compute: (...operands: number[]) => number | number[]): Native {
  return (L) => {
    const operands = Array.from({ length: compute.length }, (_, i): number => lauxlib.luaL_checknumber(L, i + 1));
    const results = [compute(...operands)].flat();
    for (const result of results) lua.lua_pushnumber(L, result);
    return results.length;
  };
}

/** In two halves, because 2^exponent alone may be out of range when the result is not. */
function ldexp(value: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return value * 2 ** half * 2 ** (Math.trunc(exponent) - half);
}

function frexp(value: number): number[] {
  if (value === 0 || !Number.isFinite(value)) return [value, 0];
  let exponent = Math.floor(Math.log2(Math.abs(value)));
  while (Math.abs(ldexp(value, -exponent)) >= 1) exponent++;
  return [ldexp(value, -exponent), exponent];
}

/** @param random Gives a number from 0 up to 1, until the script calls `math.randomseed`. */
export function mathFunctions(random: () => number): Record<string, Native> {
  return {
    atan2: numeric(Math.atan2),
    cosh: numeric(Math.cosh),
    sinh: numeric(Math.sinh),
    tanh: numeric(Math.tanh),
    log10: numeric(Math.log10),
    pow: numeric(Math.pow),
    mod: numeric((a, b) => a % b),
    ldexp: numeric(ldexp),
    frexp: numeric(frexp),
    randomseed: numeric((seed) => {
      const source = new Random(seed);
      random = () => source.next();
      return [];
    }),
    random(L) {
      const count = lua.lua_gettop(L);
      if (count > 2) raise(L, "wrong number of arguments");
      if (count === 0) {
        lua.lua_pushnumber(L, random());
        return 1;
      }
      const low = count === 2 ? lauxlib.luaL_checkinteger(L, 1) : 1;
      const high = lauxlib.luaL_checkinteger(L, count);
      lauxlib.luaL_argcheck(L, low <= high, count, "interval is empty");
      lua.lua_pushnumber(L, low + Math.floor(random() * (high - low + 1)));
      return 1;
    },
  };
}

export function tonumber(L: State, original: Native): number {
  const base = lauxlib.luaL_optinteger(L, 2, 10);
  if (base === 10) {
    lauxlib.luaL_checkany(L, 1);
    lua.lua_settop(L, 1);
    return original(L);
  }
  lauxlib.luaL_argcheck(L, base >= 2 && base <= 36, 2, "base out of range");
  const text = toByteString(lauxlib.luaL_checkstring(L, 1)).trim();
  const digits = text.replace(base === 16 ? /^[+-]?(0x)?/i : /^[+-]?/, "");
  if (digits && [...digits].every((digit) => parseInt(digit, 36) < base)) lua.lua_pushnumber(L, parseInt(text, base));
  else lua.lua_pushnil(L);
  return 1;
}
