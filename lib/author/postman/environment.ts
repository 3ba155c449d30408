/** The environment file of an imported collection. */
import { claim, wordsOf } from "../../contract/resources/words.ts";
import { movedTo, splitAddress } from "../inline/address.ts";
import { unlessEmpty } from "../inline/project.ts";
import { type Auth, textIn } from "./collection.ts";
import type { RequestWriter, Shared } from "./request.ts";

/** The collection's own authentication as an environment writes it, if it needs nothing that only a run knows. */
export function environmentAuth(
  { type, settings }: Auth,
  writer: RequestWriter,
  setByScripts: ReadonlySet<string>,
): object | undefined {
  const { credentials } = writer.shared;
  const { username = "", password = "", token = "", key = "", value = "" } = settings;
  const texts = type === "basic" ? [username, password] : [type === "bearer" ? token : value];
  const names = texts.flatMap((text) => [...text.matchAll(/\{\{([^{}]*)\}\}/g)].map(([, name]) => name));
  if (names.some((name) => setByScripts.has(name)) || texts.some((text) => !writer.recordedText(text))) {
    return undefined;
  }
  const secret = (name: string, written: string): object => {
    const variable = /^\{\{([^{}]*)\}\}$/.exec(written)?.[1];
    const origin = variable ? `the Postman variable ${variable}` : `the collection's ${name}`;
    return {
      source: "env",
      var: credentials.variableFor(variable ?? name, writer.recordedText(written) ?? "", origin),
    };
  };
  if (type === "bearer") return { type, credentials: { token: secret("token", token) } };
  if (type === "basic") {
    return {
      type,
      credentials: {
        username: { source: "literal", value: writer.recordedText(username) },
        password: secret("password", password),
      },
    };
  }
  const isHeader = type === "apikey" && settings.in !== "query";
  return isHeader
    ? { type, headerName: writer.recordedText(key), credentials: { key: secret("API key", value) } }
    : undefined;
}

export function environmentsOf(
  { variables, base, server }: Shared,
  baseVariable: string | undefined,
  auth: object | undefined,
): Record<string, object> {
  const { environments } = variables.files;
  const taken = new Set<string>();
  const names = environments.length > 0
    ? environments.map(({ name }) => claim(taken, wordsOf(name).join("-") || "default"))
    : ["default"];
  return Object.fromEntries(names.map((name, index) => {
    const own = index > 0 ? environments[index].variables.findLast((one) => one.name === baseVariable) : undefined;
    const address = own && !textIn(own.value).includes("{{") ? splitAddress(textIn(own.value)) : undefined;
    const recorded = address ? (address.origin + address.path).replace(/\/$/, "") : base;
    const vars = unlessEmpty([...variables.vars].map(([varName, values]) => [varName, values[index]] as const));
    return [name, {
      apiBaseUrl: recorded ? movedTo(server, recorded) : server,
      vars,
      auth,
      settings: { cookies: true },
    }];
  }));
}
