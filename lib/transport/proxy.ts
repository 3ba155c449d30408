/** Which proxy a request goes through, by the variables that curl reads. */

/** The first of these that is set and not empty. */
function variable(...names: string[]): string | undefined {
  return names.map((name) => Deno.env.get(name)).find(Boolean);
}

/** An IP address as a string of its bits, or nothing for a name. */
function bitsOf(host: string): string | undefined {
  const binary = (parts: number[], width: number): string =>
    parts.map((part) => part.toString(2).padStart(width, "0")).join("");
  if (/^\d{1,3}(?:\.\d{1,3}){3}$/.test(host)) return binary(host.split(".").map(Number), 8);
  const address = host.includes(":") ? URL.parse(`http://[${host}]`)?.hostname.slice(1, -1) : undefined;
  if (address === undefined) return undefined;
  const [head, tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return binary(groups.map((group) => parseInt(group, 16)), 16);
}

/** Without the brackets of an IPv6 address, or a dot at either end. */
function bare(host: string): string {
  return host.toLowerCase().replace(/[[\]]|^\.|\.$/g, "");
}

function matchesEntry(host: string, entry: string): boolean {
  if (entry === "*") return true;
  const address = bitsOf(host);
  if (address === undefined) return host === entry || host.endsWith(`.${entry}`);
  const [network, prefixLength] = entry.split("/");
  const range = bitsOf(network);
  return range?.length === address.length && address.startsWith(range.slice(0, Number(prefixLength ?? range.length)));
}

/** `list` has names, which cover their subdomains, addresses, CIDR ranges or `*`, between commas or spaces. */
export function isExempt(host: string, list: string = ""): boolean {
  return list.split(/[\s,]+/).map(bare).filter(Boolean).some((entry) => matchesEntry(bare(host), entry));
}

const PROXY_VARIABLES = {
  http: ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
  https: ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
  grpc: ["grpc_proxy", "https_proxy", "http_proxy"],
  grpcs: ["grpc_proxy", "https_proxy", "HTTPS_PROXY", "http_proxy"],
};
export type UrlScheme = keyof typeof PROXY_VARIABLES;

/** The proxy that the environment sets for a scheme, whatever the host. */
export function configuredProxy(scheme: UrlScheme): string | undefined {
  const proxy = variable(...PROXY_VARIABLES[scheme]);
  return proxy && !proxy.includes("://") ? `http://${proxy}` : proxy;
}

/** The URL of the proxy to go through, or nothing to connect directly. */
export function proxyFor(scheme: UrlScheme, host: string): string | undefined {
  const exemptions = variable(...scheme.startsWith("grpc") ? ["no_grpc_proxy"] : [], "no_proxy", "NO_PROXY");
  return isExempt(host, exemptions) ? undefined : configuredProxy(scheme);
}
