/** Keeps recorded credentials out of a project: each becomes an environment variable. */
import { wordsOf } from "../../contract/resources/words.ts";
import { Secrets } from "../../core/secrets.ts";
import { isSecretField, isSecretNumber, isSensitiveSetting } from "../../core/sensitive/names.ts";
import { uniqueId } from "../../suites/graph/engine.ts";
import { fromExpression, literalOf, type Pieces } from "./text.ts";

/** Where in a request a value stands. `text` is any part of a body that has no name. */
export interface Spot {
  place: "path" | "query" | "header" | "cookie" | "field" | "text";
  name: string;
  /** In JSON, it stands as a number. */
  isNumber?: boolean;
}

const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;
const SCHEME = /^(Bearer|Basic|Token|Bot|ApiKey) +(\S.*)$/is;

/** A shorter credential is not searched for in other text, where it would match ordinary words. */
const SHORTEST_SEARCHED = 6;
const SHORTEST_SESSION = 16;

export function isCredential({ place, name, isNumber }: Spot, value: string): boolean {
  if (value === "" || JWT.test(value)) return value !== "";
  if (place === "field") return isNumber ? isSecretNumber(name, value) : isSecretField(name, value);
  // A server names its session cookie as it likes, but a long value is no setting of the user's.
  if (place === "cookie" && value.length >= SHORTEST_SESSION) return true;
  return place !== "text" && place !== "path" && isSensitiveSetting(name);
}

/** Splits `Bearer abc` into `Bearer ` and `abc`. */
export function withoutScheme(value: string): { scheme: string; rest: string } {
  const [, scheme, rest = value] = SCHEME.exec(value) ?? [];
  return { scheme: scheme ? `${scheme} ` : "", rest };
}

export class Credentials {
  /** By variable: its recorded value, which is never written, and where that was found. */
  readonly variables = new Map<string, { value: string; origin: string }>();
  #byValue = new Map<string, string>();
  /** Finds them in a text at once, however many there are. */
  #secrets = new Secrets();
  #taken = new Map<string, number>();

  /** The name of the variable that stands for a credential. Equal values share one. */
  variableFor(name: string, value: string, origin: string): string {
    const known = value === "" ? undefined : this.#byValue.get(value);
    if (known) return known;
    const words = wordsOf(name).join("_").toUpperCase().replace(/[^A-Z\d_]/g, "").replace(/^X_/, "");
    const stem = /^[A-Z]/.test(words) && !["PWD", "PATH", "HOME", "USER"].includes(words)
      ? words
      : `API_${words || "SECRET"}`;
    const variable = uniqueId(stem, this.#taken);
    this.#secrets.add(value);
    this.variables.set(variable, { value, origin });
    this.#byValue.set(value, variable);
    return variable;
  }

  /** The variable of a value that is already known as a credential. */
  knownAs(value: string): string | undefined {
    return value.length >= SHORTEST_SEARCHED ? this.#byValue.get(value) : undefined;
  }

  /** The text, or a variable in its place if it is a credential. `decode` undoes the escaping of its position. */
  guarded(spot: Spot, text: Pieces, decode: (written: string) => string = String): Pieces {
    const value = literalOf(text);
    if (value === undefined || !isCredential(spot, decode(value))) {
      return spot.isNumber ? text : this.withoutKnown(text);
    }
    const { scheme, rest } = withoutScheme(decode(value));
    const name = /^authorization$/i.test(spot.name) ? `API ${scheme === "Basic " ? "basic auth" : "token"}` : spot.name;
    const where = spot.name ? `the ${spot.place} ${spot.name}` : `a request's ${spot.place}`;
    const variable = `env.${this.variableFor(name || "token", rest, where)}`;
    return [scheme, ...fromExpression(spot.isNumber ? `double(${variable})` : variable)];
  }

  /** Replaces the known credentials wherever they stand in a text. */
  withoutKnown(text: Pieces): Pieces {
    if (!text.some((part) => typeof part === "string" && this.#secrets.occurIn(part))) return text;
    let parts = text;
    for (const [value, variable] of this.#byValue) {
      // A password such as "password" would match the names of fields too.
      if (value.length < SHORTEST_SEARCHED || /^[a-z]+$/i.test(value)) continue;
      const around = (piece: string, index: number): Pieces =>
        index === 0 ? [piece] : [{ expression: `env.${variable}` }, piece];
      parts = parts.flatMap((part) => (typeof part === "string" ? part.split(value).flatMap(around) : [part]));
    }
    return parts;
  }

  /** A line for each variable, saying what to put in it. */
  get instructions(): string[] {
    return [...this.variables].map(([variable, { origin }]) => `${variable}: ${origin}`);
  }
}
