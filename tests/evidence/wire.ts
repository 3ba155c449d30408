// An API whose bodies are awkward to keep, and a plan that fetches each of them.
import { reply, serve } from "../support/mod.ts";

const utf8 = (text) => new TextEncoder().encode(text);
const latin1 = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

/** By step: the type, the bytes, and the ending of the downloaded file. */
export const BODIES = {
  spaced: ["application/json", utf8(' {"a" :1,\t"a":2.50,  "body":{"x":1},"bodyBytes":3, "e":"\\u00e9\\/"} '), "json"],
  lines: ["application/json", utf8('{\r\n\t"2": [ ],\n\t \t"1": null\n}\n'), "json"],
  scalar: ["application/json", utf8('"\\u0041" '), "json"],
  marked: ["application/json", utf8('\ufeff{ "a": 1 }'), "json"],
  declared: ["text/plain; charset=iso-8859-1", latin1("café crème"), "txt"],
  undeclared: ["text/plain", latin1("café crème"), "txt"],
  log: ["text/plain", utf8("[info] one, two {three}\n".repeat(6000)), "txt"],
  image: ["image/png", Uint8Array.fromBase64(PIXEL), "png"],
};

export function wireServer() {
  let flakyCalls = 0;
  return serve(({ url: { pathname } }) => {
    const [type, bytes] = BODIES[pathname.slice(1)] ?? [];
    if (bytes) return new Response(bytes, { headers: { "Content-Type": type } });
    if (pathname === "/flaky") return flakyCalls++ % 2 === 0 ? reply(503, "busy") : { ok: true };
    if (pathname === "/login") return reply(303, undefined, { Location: "/home", "Set-Cookie": "sid=s3ss10n-0123" });
    if (pathname === "/moved") return reply(307, undefined, { Location: "/new/moved" });
    if (pathname === "/secret") {
      const headers = { "Content-Type": "application/json; charset=iso-8859-1" };
      return new Response(latin1('{ "né" : 1, "password" : "hunter2-hunter2" }'), { headers });
    }
    return { ok: true };
  });
}

export const TOKEN = "tok-0123456789abcdef";

export const WIRE_PLAN = {
  steps: [
    ...Object.keys(BODIES).map((id) => ({ id, request: `GET /${id}` })),
    { id: "secret", request: "GET /secret" },
    { id: "flaky", request: "GET /flaky", retry: { max: 1 } },
    { id: "login", request: { method: "POST", path: "/login", form: { name: "it's me" } } },
    { id: "see", request: { method: "PUT", path: "/login", json: { a: 1 } } },
    {
      id: "moved",
      request: {
        method: "PUT",
        path: "/moved",
        headers: { Authorization: `Bearer ${TOKEN}`, "Content-Type": "text/plain; charset=iso-8859-1" },
        body: "café",
      },
    },
    { id: "bare", request: "POST /bare?q=[1]" },
  ],
};
