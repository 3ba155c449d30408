/** Lua transforms, as Lua 5.1 runs them. Importing this module loads the interpreter, so import it lazily. */
import { withinLimit } from "../../../core/deadline.ts";
import { messageOf, Problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { compile, currentLine, type Failure, failureOf, LuaError, scriptError } from "./errors.ts";
import { decode, encode, lauxlib, lua, type Native, type State, typeName } from "./fengari.ts";
import { openLibraries } from "./libraries.ts";
import { metered, poll, rethrowStop } from "./meter.ts";
import { Values } from "./values.ts";

export { LuaError };

/** All that a script can see. */
export interface TransformHost {
  outputs: JsonObject;
  jsonPath(path: string): Json | undefined;
  header(name: string): string | undefined;
  print(line: string): void;
  /** The source of `math.random`, from 0 up to 1. Default `Math.random`. */
  random?(): number;
}

const INSTRUCTIONS_BETWEEN_POLLS = 200;

function newState(): State {
  const L = lauxlib.luaL_newstate();
  // A JavaScript exception becomes a Lua error, unless it is the one that stops the script.
  lua.lua_atnativeerror(L, (L: State) => {
    rethrowStop();
    lua.lua_pushstring(L, encode(messageOf(lua.lua_touserdata(L, 1))));
    return 1;
  });
  return L;
}

/** The first syntax error, with its line counted from the script's first. Nothing is run. */
export function luaSyntaxError(script: string): { line: number; message: string } | undefined {
  return compile(newState(), script);
}

function hostFunctions(host: TransformHost, values: Values): Record<string, Native> {
  const text = (L: State): string => decode(lauxlib.luaL_checkstring(L, 1));
  return {
    json_path: (L) => (values.push(host.jsonPath(text(L))), 1),
    header: (L) => (values.push(host.header(text(L))), 1),
    print(L) {
      const words = Array.from({ length: lua.lua_gettop(L) }, (_, i) => {
        const word = decode(lauxlib.luaL_tolstring(L, i + 1));
        lua.lua_pop(L, 1);
        return word;
      });
      host.print(words.join("\t"));
      return 0;
    },
  };
}

function execute(L: State, script: string, host: TransformHost): JsonObject {
  const values = new Values(L);
  openLibraries(L, hostFunctions(host, values), host.random?.bind(host) ?? Math.random);
  values.push(host.outputs);
  lua.lua_setglobal(L, encode("outputs"));

  let failure: Failure = { message: "stack overflow" };
  lua.lua_pushcfunction(L, (L: State) => (failure = failureOf(L), 1));
  const syntaxError = compile(L, script);
  if (syntaxError) throw scriptError(syntaxError);
  const status = lua.lua_pcall(L, 0, lua.LUA_MULTRET, 1);
  rethrowStop();
  if (status !== lua.LUA_OK) throw scriptError(failure);

  const type = lua.lua_gettop(L) > 1 ? typeName(L, -1) : "nil";
  if (type !== "table") throw new LuaError(`lua script must return a table (got ${type})`);
  const result = values.read();
  if (isObject(result)) return result;
  if ((result as Json[]).length === 0) return {};
  throw new LuaError("lua script must return a table keyed by output name (got a list)");
}

/** Runs a script in a fresh interpreter and gives the new outputs. `host.outputs` is not changed. Throws `LuaError`. */
export function runTransform(script: string, host: TransformHost): JsonObject {
  const L = newState();
  let stoppedAt: number | undefined;
  let sampled: number | undefined;
  lua.lua_sethook(L, () => (sampled = currentLine(L), poll()), lua.LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_POLLS);
  try {
    return metered(
      () => withinLimit("SCRIPT_MS", "context deadline exceeded: the script", () => execute(L, script, host)),
      () => stoppedAt = currentLine(L),
    );
  } catch (thrown) {
    if (thrown instanceof LuaError || (thrown instanceof Problem && thrown.code !== "over-limit")) throw thrown;
    // The time limit unwinds nothing. Inside a native call the position is exact; in Lua code it may be halfway
    // through a jump, so the last sample is better.
    throw scriptError({ line: stoppedAt ?? (L.ci.l_code ? sampled : currentLine(L)), message: messageOf(thrown) });
  }
}
