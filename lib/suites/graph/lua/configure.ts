/** Settings that fengari's other modules copy when they load, so this module must run before them. */
import defs from "fengari/src/defs.js";
import limits from "fengari/src/llimits.js";
import conf from "fengari/src/luaconf.js";
import { numberText } from "./printf.ts";

// The two import each other, and only this order works. Bundling would drop an import that nothing used.
void defs.to_luastring;
Object.assign(conf, { LUA_COMPAT_FLOATSTRING: true, LUAI_MAXSTACK: 50_000, lua_number2str: numberText });
// Lua 5.1's definition of `%`. fengari's gives -0 for -4 % 2.
limits.luai_nummod = (_state: unknown, a: number, b: number): number => a - Math.floor(a / b) * b;
