/** A worker's two endpoints. A request is held to its credential before any of its body is read. */
import { messageOf } from "../../core/diagnostic.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { decodeJson, type Shape } from "../../core/shape/mod.ts";
import { shorten } from "../../core/text.ts";
import { within } from "../../transport/patience.ts";
import { bodyOf, isToken, whyForeign } from "../guard.ts";
import { remoteErrorOf } from "./refusal.ts";

/** With the limit on one request's size, these bound the memory that requests can take. */
const MOST_REQUESTS = 8;
const BODY_MS = 30_000;

/** Answers the text of a request. */
export type Endpoint = (text: string) => Promise<Response>;

const NO_STORE = { "Cache-Control": "no-store" };

function refusal(status: number, code: string, message: string): Response {
  return Response.json({ code: `test.worker.remote.transport_${code}`, message }, { status, headers: NO_STORE });
}

/** What `answer` throws becomes an outcome of the type `error`. */
export function endpoint<Command>(
  shape: Shape<{ protocol: string; request_id: string; command: Command }>,
  answer: (command: Command) => object | Promise<object>,
): Endpoint {
  return async (text) => {
    let request: ReturnType<typeof shape.decode>;
    try {
      request = decodeJson(shape, JSON.parse(text));
    } catch (thrown) {
      return refusal(400, "json_invalid", shorten(messageOf(thrown), 1000));
    }
    const { protocol, request_id, command } = request;
    let outcome: object;
    try {
      outcome = await answer(command);
    } catch (thrown) {
      outcome = { type: "error", error: remoteErrorOf(thrown) };
    }
    return Response.json({ protocol, request_id, outcome }, { headers: NO_STORE });
  };
}

async function readAndAnswer(request: Request, answer: Endpoint): Promise<Response> {
  const most = limit("WORKER_REQUEST_BYTES");
  const tooLarge = () => refusal(413, "request_too_large", overLimit("WORKER_REQUEST_BYTES", "the request").message);
  if (Number(request.headers.get("Content-Length")) > most) return tooLarge();
  let text: string | undefined;
  try {
    const patience = { signal: new AbortController().signal, timeoutMs: BODY_MS };
    text = await within(patience, bodyOf(request, most), () => new Error("late"));
  } catch {
    return refusal(408, "request_timeout", `the request's body did not arrive within ${BODY_MS} ms`);
  }
  return text === undefined ? tooLarge() : await answer(text);
}

/** `endpoints` go by their paths, and `credential` is the whole Authorization header. */
export function requestHandler(
  endpoints: ReadonlyMap<string, Endpoint>,
  credential: string,
): (request: Request) => Promise<Response> {
  let underWay = 0;
  return async (request) => {
    const { headers, method, url } = request;
    if (!isToken(headers.get("Authorization"), credential)) {
      return refusal(401, "unauthorized", "the Authorization header is missing or wrong");
    }
    const foreign = whyForeign(request, true);
    if (foreign) return refusal(403, "forbidden", foreign);
    const answer = endpoints.get(URL.parse(url)?.pathname ?? "");
    if (!answer) return refusal(404, "not_found", `the endpoints are ${[...endpoints.keys()].join(" and ")}`);
    if (method !== "POST") return refusal(405, "method_invalid", "every request is a POST");
    if (!/^application\/json *(?:;|$)/i.test(headers.get("Content-Type") ?? "")) {
      return refusal(415, "content_type_invalid", "the Content-Type must be application/json");
    }
    if (underWay === MOST_REQUESTS) return refusal(429, "busy", `${MOST_REQUESTS} requests are under way already`);
    underWay++;
    return await readAndAnswer(request, answer).finally(() => underWay--);
  };
}
