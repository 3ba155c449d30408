import { findProgram, freePorts, startServer } from "./programs.ts";

/** A Vault in development mode, in memory. Gives `{url, token}`; the API is under `${url}/v1`. */
export function startVault() {
  return startServer("vault", (folder) => {
    const address = `127.0.0.1:${freePorts(1)[0]}`;
    const token = `root-${crypto.randomUUID()}`;
    return {
      command: [
        findProgram("vault"),
        "server",
        "-dev",
        `-dev-listen-address=${address}`,
        `-dev-root-token-id=${token}`,
      ],
      options: { env: { HOME: folder } },
      readyUrl: `http://${address}/v1/sys/health`,
      details: { url: `http://${address}`, token },
    };
  });
}
