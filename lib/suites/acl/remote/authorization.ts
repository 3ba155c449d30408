/** The credential that a coordinator shows a worker. Both read it from their environment. */
import { problem } from "../../../core/diagnostic.ts";

export const AUTHORIZATION_PREFIX = "A3S_TEST_WORKER_AUTHORIZATION";

/** The whole value of the Authorization header. No message holds any of it. */
export function readAuthorization(variable: string): string {
  const value = Deno.env.get(variable)?.trim();
  // A secret that CI does not define leaves the scheme alone, which anyone could guess.
  if (value && /^[\x20-\x7e]+$/.test(value) && !/^(?:Bearer|Basic)$/i.test(value)) return value;
  const fault = value ? "is not a scheme and a secret in printable ASCII" : "is not set, or is empty";
  const advice = 'set it to the whole Authorization header, such as "Bearer" and a long random secret';
  throw problem("test.worker.remote.authorization_invalid", `${variable} ${fault}`, { advice });
}
