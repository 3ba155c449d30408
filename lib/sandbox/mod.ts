/** The sandbox: a small shop to try `aat` on, with no network and no set-up. `examples/shop` is its project. */
import { messageOf, problem } from "../core/diagnostic.ts";
import { urlHost } from "../core/text.ts";
import { type Listener, listenHttp } from "./http.ts";
import { type Settings, Shop } from "./shop.ts";

/** A port of 0 means a free one. */
export interface SandboxOptions extends Partial<Settings> {
  /** Default 127.0.0.1. */
  host?: string;
  /** Default 8765. */
  shopPort?: number;
  /** Default 8766. */
  paymentsPort?: number;
  /** Default 8767. With `false` there is no gRPC service, and its libraries are not loaded. */
  grpcPort?: number | false;
}

/** The URLs are origins, such as `http://127.0.0.1:8765` and `grpc://127.0.0.1:8767`. */
export interface Sandbox extends AsyncDisposable {
  shopUrl: string;
  paymentsUrl: string;
  grpcUrl: string | undefined;
  close(): Promise<void>;
}

/** Starts the shop. If one port cannot be opened, it closes the others and throws a `Problem`. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { host = "127.0.0.1", shopPort = 8765, paymentsPort = 8766, grpcPort = 8767 } = options;
  const { latency = 1, seed = 1, auth = true, bugs = false, log = () => {} } = options;
  if (!(latency >= 0 && latency <= 1000)) {
    throw problem("bad-latency", `the sandbox's latency must be from 0 to 1000, not ${latency}`, { kind: "usage" });
  }
  const shop = new Shop({ latency, seed: seed || Date.now(), auth, bugs, log });
  const listeners: Listener[] = [];
  const close = async (): Promise<void> => void await Promise.all(listeners.splice(0).map((each) => each.close()));

  async function open(service: string, port: number, listen: () => Promise<Listener>): Promise<string> {
    try {
      const listener = await listen();
      listeners.push(listener);
      return `${urlHost(host)}:${listener.port}`;
    } catch (cause) {
      await close();
      const taken = (cause as { code?: string }).code === "EADDRINUSE";
      const reason = taken ? "the port is in use" : messageOf(cause);
      throw problem(
        "cannot-listen",
        `the sandbox's ${service} service cannot listen on ${urlHost(host)}:${port}: ${reason}`,
        {
          advice: taken ? "stop what is using it, perhaps another sandbox, or choose another port" : undefined,
          kind: "runtime",
          cause,
        },
      );
    }
  }

  const shopAt = await open("shop", shopPort, () => listenHttp(shop, "shop", host, shopPort));
  const paymentsAt = await open("payments", paymentsPort, () => listenHttp(shop, "payments", host, paymentsPort));
  const grpcAt = grpcPort !== false &&
    await open("gRPC", grpcPort, async () => (await import("./grpc.ts")).listenGrpc(shop, urlHost(host), grpcPort));
  return {
    shopUrl: `http://${shopAt}`,
    paymentsUrl: `http://${paymentsAt}`,
    grpcUrl: grpcAt ? `grpc://${grpcAt}` : undefined,
    close,
    [Symbol.asyncDispose]: close,
  };
}
