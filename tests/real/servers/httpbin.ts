import { findProgram, freePorts, startServer } from "./programs.ts";

/** Debian's httpbin, under gunicorn. Gives `{url}`. */
export function startHttpbin() {
  return startServer("httpbin", (folder) => {
    const address = `127.0.0.1:${freePorts(1)[0]}`;
    return {
      command: [findProgram("gunicorn"), "--bind", address, "--threads=8", "--graceful-timeout=1", "httpbin:app"],
      options: { env: { HOME: folder } },
      readyUrl: `http://${address}/get`,
      details: { url: `http://${address}` },
    };
  });
}
