/** fengari, a Lua 5.3, made to count as 5.1 does: every number is a double. The patches fit the pinned version only. */
import "./configure.ts";
import fengari from "fengari";
import lobject from "fengari/src/lobject.js";
import lstring from "fengari/src/lstring.js";
import lvm from "fengari/src/lvm.js";
import { fromByteString, toByteString } from "../../../core/text.ts";
import { touch } from "./meter.ts";

export const { lua, lauxlib, lualib } = fengari;

interface Value {
  ttisstring(): boolean;
  ttisnumber(): boolean;
  jsstring(): string;
  value: unknown;
}

/** An interpreter. Only what `errors.ts` reads of its insides is declared. */
export interface State {
  stack: Value[];
  ci: {
    /** Null while a native function runs. */
    l_code: unknown;
    previous: {
      l_base: number;
      l_savedpc: number;
      l_code: { opcode: number; B: number; C: number }[] | null;
      func: { value: { p: { k: Value[] } } };
    };
  };
}

/** A function that scripts can call. It finds its arguments on the stack, and returns how many results it pushed. */
export type Native = (L: State) => number;

const value = lobject.TValue.prototype;
value.ttisinteger = () => false;
value.ttisfloat = value.ttisnumber;
lvm.tointeger = (operand: Value): number | false => {
  const number = lvm.tonumber(operand);
  return Number.isFinite(number) && Math.trunc(number);
};

// fengari wraps hexadecimal numbers at 32 bits.
const readNumber = lobject.luaO_str2num;
lobject.luaO_str2num = (bytes: Uint8Array, result: { setfltvalue(value: number): void }): number => {
  const length = readNumber(bytes, result);
  const hexadecimal = length > 0 && /^\s*([+-]?)(0x[\da-f]+)\s*$/i.exec(toByteString(bytes));
  if (hexadecimal) result.setfltvalue(Number(hexadecimal[2]) * (hexadecimal[1] === "-" ? -1 : 1));
  return length;
};

interface StoredString {
  realstring: Uint8Array;
  hex?: string;
  getstr(): Uint8Array;
}

Object.defineProperties(lstring.TString.prototype, {
  // Whatever builds a long string reads others first, so this is where runaway growth shows between instructions.
  getstr: {
    value(this: StoredString): Uint8Array {
      touch(this.realstring.length);
      return this.realstring;
    },
  },
  // fengari compares strings by their hexadecimal form but does not pad it, so that "\1\1" == "\17" and "\n" > "z".
  hash: {
    get(this: StoredString): string {
      return this.hex ??= `|${this.getstr().toHex()}`;
    },
    set(): void {},
  },
});

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Text as Lua holds it: UTF-8. */
export function encode(text: string): Uint8Array {
  return text.length < 64 && text.isWellFormed() ? fengari.to_luastring(text) : encoder.encode(text);
}

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function pushByteString(L: State, text: string): void {
  lua.lua_pushstring(L, fromByteString(text));
}

/** Raises a Lua error at the line that called the running native function. */
export function raise(L: State, message: string): never {
  return lauxlib.luaL_error(L, encode("%s"), encode(message)) as never;
}

export function typeName(L: State, index: number): string {
  return decode(lauxlib.luaL_typename(L, index));
}
