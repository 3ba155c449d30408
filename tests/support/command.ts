/** Runs the real command as a child process. */
import { join } from "../../lib/core/path.ts";
import { ROOT } from "../../scripts/root.ts";

export { ROOT };
export const SHARED = join(ROOT, "../shared");

/** The words that start `aat` from source. */
export const AAT = [
  Deno.execPath(),
  "run",
  "-q",
  "-A",
  "--no-lock",
  // Otherwise Deno reads the code of every command before it starts one, which takes half of a short test.
  "--unstable-lazy-dynamic-imports",
  "-c",
  join(ROOT, "deno.json"),
  join(ROOT, "main.ts"),
];

/** Keeps the settings of the machine and its user from a command. */
export const ISOLATED_ENV = {
  AAT_PROJECT: "",
  AAT_ENV_NAME: "",
  AAT_LLM_ENDPOINT: "",
  AAT_LLM_MODEL: "",
  AAT_LLM_API_KEY: "",
  AAT_LLM_PROVIDER: "",
  SPECTEST_CONFIG_DIR: join(ROOT, "tests"),
  SPECTEST_PROVIDER: "",
  SPECTEST_ENDPOINT: "",
  XDG_CONFIG_HOME: join(ROOT, "tests"),
  NO_PROXY: "127.0.0.1,localhost",
  DENO_NO_UPDATE_CHECK: "1",
};

export interface Result {
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, for matching a message and for assertion failures. */
  output: string;
  // deno-lint-ignore no-explicit-any
  readonly json: any;
}

export interface CommandOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: "piped" | "null";
}

/** Starts `aat`, for tests that signal it or talk to it. Arguments given as one string are split at spaces. */
export function spawnAat(
  args: string | string[],
  { cwd, env, stdin = "null" }: CommandOptions = {},
): Deno.ChildProcess {
  const words = typeof args === "string" ? args.split(" ").filter(Boolean) : args;
  const options = { cwd, env: { ...ISOLATED_ENV, ...env }, stdin, stdout: "piped", stderr: "piped" } as const;
  return new Deno.Command(AAT[0], { ...options, args: [...AAT.slice(1), ...words] }).spawn();
}

export async function resultOf(child: Deno.ChildProcess): Promise<Result> {
  const { code, ...streams } = await child.output();
  const stdout = new TextDecoder().decode(streams.stdout);
  const stderr = new TextDecoder().decode(streams.stderr);
  return {
    code,
    stdout,
    stderr,
    output: stdout + stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

export function aat(args: string | string[], options: CommandOptions = {}): Promise<Result> {
  return resultOf(spawnAat(args, options));
}
