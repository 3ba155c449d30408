/** A plan from a curl command line. */
import { problem } from "../../core/diagnostic.ts";
import { loginHeader, splitAddress } from "../inline/address.ts";
import { Credentials } from "../inline/credentials.ts";
import { bodyFromText, decoderFor, type Fill, inlineRequest, type Pair, type PlainBody } from "../inline/request.ts";
import { type PlainRequest, whyUnsendable } from "../inline/request.ts";
import { fromExpression, type Pieces } from "../inline/text.ts";
import { type CurlCall, readOptions } from "./options.ts";
import { shellWords, VARIABLE_MARK } from "./words.ts";

export interface CurlPlan {
  plan: object;
  warnings: string[];
  /** A line for each variable that stands for a credential. */
  instructions: string[];
}

/** A shell variable is read from the environment, as the shell would have read it. */
function withVariables(word: string): Pieces {
  return word.split(VARIABLE_MARK).map((piece, index) => (index % 2 === 0 ? piece : { expression: `env.${piece}` }));
}

function bodyOf(call: CurlCall, type: string): PlainBody | undefined {
  if (call.parts.length > 0) return { kind: "multipart", parts: call.parts };
  if (call.file === "-" || (call.file && call.data.length > 0)) {
    throw problem("bad-curl", "a body can come from one file, or from the line", {
      advice: "save all of it in a file, and name that with @",
    });
  }
  if (call.file) return { kind: "file", path: call.file };
  return call.data.length > 0 && !call.isGet ? bodyFromText(call.data.join(call.isJson ? "" : "&"), type) : undefined;
}

function headersOf({ headers, isJson, isUpload, isGet, data, file }: CurlCall): Pair[] {
  const usual = (name: string, value: string): Pair[] =>
    headers.some((header) => header.name.toLowerCase() === name.toLowerCase()) ? [] : [{ name, value }];
  if (isJson) return [...headers, ...usual("Content-Type", "application/json"), ...usual("Accept", "application/json")];
  const postsData = (data.length > 0 || file !== undefined) && !isUpload && !isGet;
  return postsData ? [...headers, ...usual("Content-Type", "application/x-www-form-urlencoded")] : headers;
}

function stepFor(call: CurlCall, url: string, server: string | undefined, credentials: Credentials): object {
  const [, variable, afterVariable] = url.startsWith(VARIABLE_MARK)
    ? url.split(new RegExp(`${VARIABLE_MARK}(\\w+)${VARIABLE_MARK}(.*)`, "s"))
    : [];
  const address = variable ? { origin: "", path: afterVariable, login: undefined } : splitAddress(url);
  const query = [...call.query, ...call.isGet ? call.data : []].join("&");
  const headers = headersOf(call);
  const body = bodyOf(call, headers.find(({ name }) => /^content-type$/i.test(name))?.value ?? "");
  const usualMethod = call.isUpload ? "PUT" : "POST";
  const request: PlainRequest = {
    method: call.method ?? (body ? usualMethod : "GET"),
    start: server
      ? [server.replace(/\/$/, "")]
      : variable
      ? fromExpression(`env.${variable}`)
      : withVariables(address.origin),
    path: query ? `${address.path}${address.path.includes("?") ? "&" : "?"}${query}` : address.path,
    headers,
    body,
    redirects: call.followsRedirects && body ? true : undefined,
    timeout: call.timeout,
  };
  const obstacle = whyUnsendable(request);
  if (obstacle) throw problem("bad-curl", obstacle, { advice: "to send the data in the query, add --get" });
  const login = call.login ?? address.login;
  const ready: Record<string, Pieces> = login === undefined
    ? {}
    : { Authorization: loginHeader(login, credentials, withVariables) };
  const fill: Fill = (spot, value) => credentials.guarded(spot, withVariables(value), decoderFor(spot));
  return { request: inlineRequest(request, fill, ready) };
}

export function planFromCurl(line: string, server?: string): CurlPlan {
  const [command = "", ...words] = shellWords(line);
  if (!/(?:^|[/\\])curl(?:\.exe)?$/i.test(command)) throw problem("bad-curl", "the line must start with curl");
  const call = readOptions(words);
  if (call.urls.length === 0) throw problem("bad-curl", "the line has no URL");
  const stray = call.urls.find((url) =>
    !/^(?:https?:\/\/|\0|localhost|[\w-]+[.:]\w|\[)/i.test(url) || /^(?!http)\w+:\/\//i.test(url)
  );
  if (stray !== undefined) {
    throw problem("bad-curl", `word ${words.indexOf(stray) + 2} of the line is no HTTP URL`, {
      advice: "check the quotes before it",
    });
  }
  const credentials = new Credentials();
  const steps = call.urls.map((url) => stepFor(call, url, server, credentials));
  return { plan: { steps }, warnings: call.unhonoured, instructions: credentials.instructions };
}
