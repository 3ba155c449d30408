/** The recorded address of a request, and what `--server` makes of it. */
import { percentDecode } from "../../core/text.ts";
import type { Credentials } from "./credentials.ts";
import { joinedExpression, type Pieces } from "./text.ts";

export interface Address {
  origin: string;
  /** With the query, as it was written. */
  path: string;
  /** `user:password`, from before the `@`. */
  login?: string;
}

/** An address with no scheme is taken as HTTP, as curl and Postman take it. */
export function splitAddress(url: string): Address {
  const [, scheme = "http", login, host = "", path = ""] =
    /^\s*(?:([a-z]+):\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^#]*)/is.exec(url) ?? [];
  return {
    origin: `${scheme}://${host}`.toLowerCase(),
    path: path.startsWith("/") ? path : `/${path}`,
    login: login && percentDecode(login),
  };
}

/** A server with no path of its own replaces only the origin. */
export function movedTo(server: string | undefined, base: string): string {
  if (server === undefined) return base;
  const { origin, path } = splitAddress(server);
  return (origin + (path === "/" ? splitAddress(base).path : path)).replace(/\/$/, "");
}

export function basicAuthorization(user: Pieces, password: Pieces): Pieces {
  return ["Basic ", { expression: `base64(${joinedExpression([...user, ":", ...password])})` }];
}

/** The header for `user:password`. With no password, the name is the secret, as some APIs have it. */
export function loginHeader(
  login: string,
  credentials: Credentials,
  fill: (value: string) => Pieces = (value) => [value],
): Pieces {
  const [user, password = ""] = login.split(/:(.*)/s);
  const secret = (name: string, value: string): Pieces => credentials.guarded({ place: "field", name }, fill(value));
  return password === ""
    ? basicAuthorization(secret("apiKey", user), [])
    : basicAuthorization(fill(user), secret("password", password));
}
