/** Turns `auth:` blocks into credentials. Equal blocks share one, so parallel runs share a token. */
import { problem } from "../core/diagnostic.ts";
import { type Secrets } from "../core/secrets.ts";
import { spanOf } from "../core/shape/mod.ts";
import { authScheme, PUBLIC_CREDENTIALS } from "../transport/auth.ts";
import type { Credential } from "../transport/message.ts";
import type { Auth, Secret } from "./format.ts";

/** The credentials that are the whole proof of who is calling. A password, by contrast, may be written empty. */
const NEVER_EMPTY = ["token", "key"];

/** The value, if it can be had without running a plan. */
export function peekSecret(secret: Secret): string | undefined {
  if (secret.source === "plan") return undefined;
  return secret.source === "env" ? Deno.env.get(secret.var ?? "") : secret.value ?? "";
}

/** A secret's value. An unset or empty variable is an error only here, when the value is needed. */
export function revealSecret(secret: Secret, name: string): string {
  if (secret.source === "plan") {
    throw problem("auth-failed", `the credential "${name}" cannot come from a plan`, {
      span: spanOf(secret, "source"),
    });
  }
  const value = peekSecret(secret);
  const mayBeEmpty = secret.source === "literal" && !NEVER_EMPTY.includes(name);
  if (value !== undefined && (mayBeEmpty || value.trim() !== "")) return value;
  const why = secret.source === "env"
    ? `needs the environment variable ${secret.var}, which is ${value === undefined ? "not set" : "empty"}`
    : "is empty";
  const span = spanOf(secret, secret.source === "env" ? "var" : "value");
  throw problem("auth-failed", `the credential "${name}" ${why}`, { span, kind: "runtime" });
}

export function registerSecret(secrets: Secrets, secret: Secret | undefined): void {
  if (secret) secrets.add(peekSecret(secret)?.trim());
}

/** Registers every secret of an auth block, whether or not the run will use it. */
export function registerAuth(secrets: Secrets, auth: Auth | undefined): void {
  for (const [name, secret] of Object.entries(auth?.credentials ?? {})) {
    if (!PUBLIC_CREDENTIALS.includes(name)) registerSecret(secrets, secret);
  }
  secrets.addHeaderName(auth?.headerName);
  registerNamed(secrets, auth?.extraParams);
}

/** Registers the values among some settings that are named like credentials. */
export function registerNamed(secrets: Secrets, values: Readonly<Record<string, string>> = {}): void {
  secrets.addHeaders(values);
  for (const name in values) secrets.addSetting(name, values[name]);
}

export class Credentials {
  #made = new Map<string, Credential | undefined>();
  #byBlock = new WeakMap<Auth, Credential | undefined>();

  /** `log` takes the lines of `--verbose-auth`. */
  constructor(readonly log?: (line: string) => void) {}

  for(auth: Auth | undefined): Credential | undefined {
    if (!auth) return undefined;
    if (this.#byBlock.has(auth)) return this.#byBlock.get(auth);
    const key = JSON.stringify(auth);
    if (!this.#made.has(key)) {
      const secret = (name: string) => auth.credentials?.[name] && revealSecret(auth.credentials[name], name);
      this.#made.set(key, authScheme(auth.type || "none").create({ ...auth, secret, log: this.log }));
    }
    this.#byBlock.set(auth, this.#made.get(key));
    return this.#made.get(key);
  }
}
