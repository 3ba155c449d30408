/** An HTTP client that never goes through a proxy, for programs that run beside us. */

/** Deno reads the proxy variables when a client is made, and has no option that turns them off. */
export function directClient(): Deno.HttpClient {
  const before = Deno.env.get("NO_PROXY");
  Deno.env.set("NO_PROXY", "*,0.0.0.0/0,::/0");
  try {
    return Deno.createHttpClient({});
  } finally {
    if (before === undefined) Deno.env.delete("NO_PROXY");
    else Deno.env.set("NO_PROXY", before);
  }
}
