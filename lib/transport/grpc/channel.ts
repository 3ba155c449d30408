/** Connections to gRPC servers, one per target and TLS setting. */
import * as grpc from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { messageOf, problem } from "../../core/diagnostic.ts";
import { readBytes } from "../../core/files.ts";
import { limit } from "../../core/limits.ts";
import type { TlsSettings } from "../message.ts";

/** grpc-js always sends a server name, and TLS forbids an IP address there. The certificate is still held to the address. */
const NAME_FOR_ADDRESSES = "address.invalid";

function parseTarget(target: string): { host: string; address: string; secure: boolean } {
  const [, tls, host, port, rest] = /^grpc(s?):\/\/(\[[\da-f:.]+\]|[^\s/:?#@]+)(?::(\d{1,5}))?(.*)$/is.exec(target) ??
    [];
  const fault = !host
    ? "it must look like grpc://host:port or grpcs://host"
    : rest !== "" && rest !== "/"
    ? "it may not have a path"
    : !port && !tls
    ? "grpc:// needs a port"
    : undefined;
  if (fault) throw problem("bad-grpc-target", `"${target}" is not a gRPC target: ${fault}`);
  return { host: host.replace(/^\[|\]$/g, ""), address: `${host}:${port ?? 443}`, secure: tls !== "" };
}

function secureCredentials(tls: TlsSettings, name: string): grpc.ChannelCredentials {
  const [ca, key, cert] = [tls.caFile, tls.keyFile, tls.certFile].map((path) =>
    path ? Buffer.from(readBytes(path)) : null
  );
  if (!key !== !cert) throw problem("bad-tls", "a client certificate needs both certFile and keyFile");
  try {
    return grpc.credentials.createSsl(ca, key, cert, {
      rejectUnauthorized: !tls.insecureSkipVerify,
      checkServerIdentity: (_sent, certificate) => checkServerIdentity(name, certificate),
    });
  } catch (cause) {
    throw problem("bad-tls", `the gRPC TLS settings cannot be used: ${messageOf(cause)}`, { cause });
  }
}

const clients = new Map<string, grpc.Client>();

export function clientFor(target: string, tls: TlsSettings = {}): grpc.Client {
  const key = JSON.stringify([target, tls]);
  let client = clients.get(key);
  if (!client) {
    const { host, address, secure } = parseTarget(target);
    const name = tls.serverName || host;
    // The scheme is spelled out so that a host called `unix` is a host.
    client = new grpc.Client(
      `dns:${address}`,
      secure ? secureCredentials(tls, name) : grpc.credentials.createInsecure(),
      {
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
