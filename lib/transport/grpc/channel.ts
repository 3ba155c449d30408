/** Connections to gRPC servers, one per target and TLS setting. */
import * as grpc from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { messageOf, problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { limit } from "../../core/limits.ts";
import { percentDecode } from "../../core/text.ts";
import type { TlsSettings } from "../message.ts";
import { proxyFor } from "../proxy.ts";
import { bundledAuthorities, certificatesOf } from "../trust.ts";

/** grpc-js always sends a server name, and TLS forbids an IP address there. The certificate is still held to the address. */
const NAME_FOR_ADDRESSES = "address.invalid";

function parseTarget(target: string): { host: string; address: string; secure: boolean } {
  const refusal = (why: string) => problem("bad-grpc-target", `"${target}" is not a gRPC target: ${why}`);
  const match = /^grpc(s?):\/\/(\[[\da-f:.]+\]|[^\s/:?#@]+)(?::(\d{1,5}))?(.*)$/is.exec(target);
  if (!match) throw refusal("it must look like grpc://host:port or grpcs://host");
  const [, tls, host, port, rest] = match;
  if (rest !== "" && rest !== "/") throw refusal("it may not have a path");
  if (!port && !tls) throw refusal("grpc:// needs a port");
  return { host: host.replace(/^\[|\]$/g, ""), address: `${host}:${port ?? 443}`, secure: tls !== "" };
}

function secureCredentials(tls: TlsSettings, name: string): grpc.ChannelCredentials {
  const { authorities, cert, key } = certificatesOf(tls);
  const rootsFile = Deno.env.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH");
  const roots = rootsFile ? [readSource(rootsFile).text] : bundledAuthorities();
  const bufferOf = (pem?: string) => (pem ? Buffer.from(pem) : null);
  try {
    return grpc.credentials.createSsl(bufferOf([...authorities, ...roots].join("\n")), bufferOf(key), bufferOf(cert), {
      rejectUnauthorized: !tls.insecureSkipVerify,
      checkServerIdentity: (_sent, certificate) => checkServerIdentity(name, certificate),
    });
  } catch (cause) {
    throw problem("tls", `the gRPC TLS settings cannot be used: ${messageOf(cause)}`, { cause });
  }
}

/** Where to connect, and the options of grpc-js for a tunnel if that is a proxy. */
function routeTo(address: string, proxyUrl: string | undefined): { peer: string; options: grpc.ChannelOptions } {
  const proxy = URL.parse(proxyUrl ?? "");
  if (proxy?.protocol !== "http:") return { peer: address, options: {} };
  const credentials = proxy.username && percentDecode(`${proxy.username}:${proxy.password}`);
  return {
    peer: `${proxy.hostname}:${proxy.port || 80}`,
    options: {
      "grpc.http_connect_target": `dns:${address}`,
      ...credentials && { "grpc.http_connect_creds": credentials },
    },
  };
}

const clients = new Map<string, grpc.Client>();

export function clientFor(target: string, tls: TlsSettings = {}): grpc.Client {
  const key = JSON.stringify([target, tls]);
  let client = clients.get(key);
  if (!client) {
    const { host, address, secure } = parseTarget(target);
    const name = tls.serverName || host;
    const route = routeTo(address, proxyFor(secure ? "grpcs" : "grpc", host));
    // The scheme is spelled out so that a host called `unix` is a host.
    client = new grpc.Client(
      `dns:${route.peer}`,
      secure ? secureCredentials(tls, name) : grpc.credentials.createInsecure(),
      {
        // grpc-js would read NO_PROXY in its own way.
        "grpc.enable_http_proxy": 0,
        ...route.options,
        "grpc.max_receive_message_length": limit("BODY_BYTES"),
        "grpc.enable_retries": 0,
        "grpc.service_config_disable_resolution": 1,
        "grpc.use_local_subchannel_pool": 1,
        "grpc.default_authority": secure && tls.serverName || address,
        ...secure && { "grpc.ssl_target_name_override": isIP(name) ? NAME_FOR_ADDRESSES : name },
      },
    );
    clients.set(key, client);
  }
  return client;
}

/** Drops a client that could not connect. Kept, it would fail a retry at once, from memory. */
export function discard(client: grpc.Client): void {
  for (const [key, kept] of clients) if (kept === client) clients.delete(key);
  client.close();
}

/** Closes every connection. A later call opens a new one. */
export function closeGrpc(): void {
  for (const client of [...clients.values()]) discard(client);
}
