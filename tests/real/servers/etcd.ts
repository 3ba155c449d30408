import { findProgram, freePorts, startServer } from "./programs.ts";

/** An empty etcd of one member. Gives `{url, grpcUrl}`: one port, as `http://` and as `grpc://`. */
export function startEtcd() {
  return startServer("etcd", () => {
    const [url, peer] = freePorts(2).map((port) => `http://127.0.0.1:${port}`);
    return {
      command: [
        findProgram("etcd"),
        "--name=test",
        "--data-dir=data",
        `--listen-client-urls=${url}`,
        `--advertise-client-urls=${url}`,
        `--listen-peer-urls=${peer}`,
        `--initial-advertise-peer-urls=${peer}`,
        `--initial-cluster=test=${peer}`,
      ],
      readyUrl: `${url}/health`,
      details: { url, grpcUrl: url.replace("http:", "grpc:") },
    };
  });
}
