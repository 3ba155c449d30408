// An API that says what it was sent, in the form that Postman's examples expect.
import { reply, serve } from "../support/mod.ts";

function grouped(pairs) {
  const groups = [...Map.groupBy(pairs, ([name]) => name)];
  return Object.fromEntries(
    groups.map(([name, all]) => [name, all.length > 1 ? all.map(([, value]) => value) : all[0][1]]),
  );
}

export async function fieldsOf({ headers, body }) {
  const type = headers.get("content-type") ?? "";
  if (!/form/.test(type) || body === "") return undefined;
  const entries = [...await new Response(body, { headers: { "content-type": type } }).formData()];
  return Promise.all(
    entries.map(async ([name, value]) => [name, typeof value === "string" ? value : await value.text()]),
  );
}

async function answer(request) {
  const { url, headers, body, json } = request;
  const args = grouped([...url.searchParams]);
  const cookies = Object.fromEntries(headers.get("cookie")?.split("; ").map((cookie) => cookie.split("=")) ?? []);
  if (url.pathname === "/cookies/set") {
    const set = Object.entries(args).map(([name, value]) => ["Set-Cookie", `${name}=${value}; Path=/`]);
    return Response.json({ cookies: { ...cookies, ...args } }, { headers: set });
  }
  if (url.pathname === "/basic-auth") {
    return headers.get("authorization") === `Basic ${btoa("postman:password")}`
      ? { authenticated: true }
      : reply(401, "Unauthorized");
  }
  const form = grouped(await fieldsOf(request) ?? []);
  return {
    args,
    form,
    cookies,
    data: json ?? body,
    json: json ?? null,
    headers: Object.fromEntries(headers),
    url: url.href,
  };
}

/** When it is wrong, it answers 202, and changes every text that it repeats. */
export function serveEcho({ isWrong = false } = {}) {
  return serve(async (request) => {
    const right = await answer(request);
    if (!isWrong || right instanceof Response) return isWrong ? reply(202, {}) : right;
    const changed = JSON.stringify(right, (_key, value) => (typeof value === "string" ? `x${value}` : value));
    return reply(202, changed, { "Content-Type": "application/json" });
  });
}
