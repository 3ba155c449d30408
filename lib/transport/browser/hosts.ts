/** The flags that keep a browser to some hosts. They also stop what interception cannot see, such as WebSockets. */
import { utf8 } from "../../core/text.ts";
import { configuredProxy, proxyFor } from "../proxy.ts";

const PAC_WORDS: Record<string, string> = { "https:": "HTTPS", "socks5:": "SOCKS5", "socks5h:": "SOCKS5" };

function bare(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

/** What a proxy script answers for one of the hosts. */
function routeTo(host: string, scheme: "http" | "https"): string {
  const written = proxyFor(scheme, host.replace("*", "any"));
  const proxy = written === undefined ? null : URL.parse(written);
  return proxy ? `${PAC_WORDS[proxy.protocol] ?? "PROXY"} ${proxy.host}` : "DIRECT";
}

/** A proxy looks up names itself, so every other host is sent directly, where its name does not resolve. */
function proxyScript(hosts: readonly string[]): string {
  const routes = hosts.map((host) => [bare(host), routeTo(host, "http"), routeTo(host, "https")]);
  return `function FindProxyForURL(url, host) {
    for (const [pattern, plain, secure] of ${JSON.stringify(routes)}) {
      if (shExpMatch(host, pattern)) return /^(?:https|wss):/.test(url) ? secure : plain;
    }
    return "DIRECT";
  }`;
}

/** A host may start with `*.`. */
export function flagsToKeepTo(hosts: readonly string[]): string[] {
  const proxies = [configuredProxy("http"), configuredProxy("https")].filter((url) => url !== undefined);
  const resolved = [...hosts, ...proxies.flatMap((url) => URL.parse(url)?.hostname || [])];
  const rules = `host-resolver-rules=MAP * ~NOTFOUND${resolved.map((host) => `, EXCLUDE ${bare(host)}`).join("")}`;
  if (proxies.length === 0) return [rules];
  return [rules, `proxy-pac-url=data:application/x-ns-proxy-autoconfig;base64,${utf8(proxyScript(hosts)).toBase64()}`];
}
