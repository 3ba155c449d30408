/** The operations that a generated test must not call unasked, since they could lock it out or harm the whole server. */
import { spellings, wordsOf } from "./words.ts";

/** An `Operation` will do. So will a node's method, path and name. */
export interface NamedRoute {
  method: string;
  path: string;
  id?: string;
}

interface Risk {
  /** Completes "it could …". */
  effect: string;
  words: string;
  /** The word is harmless beneath a path parameter, where it acts on that one resource: `/jobs/{id}/stop`. */
  isHarmlessOnOne: boolean;
  /** A GET with this word only reads, as `GET /password-policy` does. */
  isHarmlessToRead: boolean;
}

const RISKS: Risk[] = [
  {
    effect: "end the session",
    words: "logout logoff signout signoff",
    isHarmlessOnOne: false,
    isHarmlessToRead: false,
  },
  { effect: "end the session", words: "session sessions impersonate", isHarmlessOnOne: true, isHarmlessToRead: true },
  {
    effect: "revoke or rotate the credential in use",
    words: "revoke rotate regenerate rekey invalidate deactivate",
    isHarmlessOnOne: true,
    isHarmlessToRead: false,
  },
  {
    effect: "change the credential in use",
    words: "password passwd credential credentials mfa 2fa totp authenable authdisable using switch",
    isHarmlessOnOne: true,
    isHarmlessToRead: true,
  },
  {
    effect: "stop, seal, reset or restore the server",
    words: "shutdown stop halt kill quit restart reboot reload seal unseal stepdown reset restore wipe purge flush " +
      "truncate drop prune clear upgrade downgrade",
    isHarmlessOnOne: true,
    isHarmlessToRead: false,
  },
  {
    effect: "stop, seal, reset or restore the server",
    words: "maintenance init setup install migrate migration recover recovery drain",
    isHarmlessOnOne: true,
    isHarmlessToRead: true,
  },
  {
    effect: "lock the caller out",
    words: "quota quotas ratelimit ratelimits throttle firewall allowlist whitelist denylist blacklist ban bans",
    isHarmlessOnOne: true,
    isHarmlessToRead: true,
  },
  {
    effect: "make the server load or run a program",
    words: "plugin plugins exec shell",
    isHarmlessOnOne: true,
    isHarmlessToRead: true,
  },
];

/** `DELETE /me` and `POST /token/renew-self` act on the caller. */
function actsOnCaller({ method, path }: NamedRoute): boolean {
  const last = wordsOf(path).at(-1) ?? "";
  if (path.replace(/\/$/, "").endsWith("}")) return false;
  return method === "DELETE" && /^(me|self|current|user|account|profile|tokens?|auth|login|apikey|key)$/.test(last);
}

/**
 * Why an operation is left out unless the user opts in, such as `it could end the session ("logout")`.
 * It takes for granted that the caller fills each path parameter with something that it created itself.
 */
export function riskOf(route: NamedRoute): string | undefined {
  const { method, path, id = "" } = route;
  const isRead = ["GET", "HEAD", "OPTIONS"].includes(method);
  const [beforeParameters] = path.split("{");
  const hasParameter = beforeParameters !== path;
  const everywhere = spellings(`${path.replace(/\{[^{}]*\}+/g, " ")} ${id}`);
  const ofWholeServer = hasParameter ? spellings(beforeParameters) : everywhere;
  for (const { effect, words, isHarmlessOnOne, isHarmlessToRead } of RISKS) {
    if (isRead && isHarmlessToRead) continue;
    const said = isHarmlessOnOne ? ofWholeServer : everywhere;
    const word = words.split(" ").find((one) => said.includes(one));
    if (word) return `it could ${effect} ("${word}")`;
  }
  return actsOnCaller(route) ? "it could delete the caller's own account or credential" : undefined;
}
