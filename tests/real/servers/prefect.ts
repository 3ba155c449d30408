import { findProgram, freePorts, startServer } from "./programs.ts";

/** An empty Prefect server, with no background services and no telemetry. Gives `{url}`; the API is under `${url}/api`. */
export function startPrefect() {
  return startServer("prefect", (folder) => {
    const [port] = freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    const flags = ["--no-services", "--no-ui", "--analytics-off", "--host", "127.0.0.1", "--port", String(port)];
    return {
      command: [findProgram("prefect"), "server", "start", ...flags],
      options: { env: { HOME: folder, PREFECT_HOME: folder, DO_NOT_TRACK: "1" } },
      readyUrl: `${url}/api/health`,
      details: { url },
    };
  });
}
