/** arazzo-cli's names for the ways in which a run fails. */

const IRREGULAR: Record<string, string | undefined> = {
  "too-many-redirects": "RUNTIME_REDIRECT_LIMIT_EXCEEDED",
  "redirect-downgrade": "RUNTIME_REDIRECT_DOWNGRADE_REFUSED",
  "bad-response": "RUNTIME_HTTP_RESPONSE_READ",
  "step-timeout": "RUNTIME_EXECUTION_TIMEOUT",
  "interrupted": "RUNTIME_EXECUTION_CANCELLED",
  "remote-source": "RUNTIME_SOURCE_DESCRIPTION_LOAD",
  "no-server": "RUNTIME_SOURCE_DESCRIPTION_PARSE",
  "dangling-ref": "RUNTIME_SOURCE_DESCRIPTION_PARSE",
  "step-missing-dependency": "STEP_MISSING_DEPENDENCY",
  "replay-request-count-mismatch": "REPLAY_REQUEST_COUNT_MISMATCH",
};
const NETWORK = /^(?:unsendable|connection-\w+|dns|tls|timeout|network)$/;

/** From a diagnostic's code: `retry-limit-exceeded` is `RUNTIME_RETRY_LIMIT_EXCEEDED`. */
export function runtimeCode(code: string): string {
  return IRREGULAR[code] ?? `RUNTIME_${NETWORK.test(code) ? "HTTP_REQUEST" : code.toUpperCase().replaceAll("-", "_")}`;
}
