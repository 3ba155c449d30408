/** An HTTP client that never goes through a proxy, for programs that run beside us. */
import { createClient } from "./client.ts";

/** The caller closes it. */
export function directClient(): Deno.HttpClient {
  return createClient({ proxy: false });
}
