/** A recorded request as a command line for a POSIX shell: `curl`, or `grpcurl` for gRPC. */
import { basename, dirname, isInside } from "../core/path.ts";
import { shellQuote } from "../core/text.ts";
import type { Body } from "../transport/body.ts";
import { wireBody } from "../transport/charset.ts";
import { headerKey, headerValue, type Request, type Response } from "../transport/message.ts";
import { becomesGet } from "../transport/redirect.ts";
import { shownHeaders } from "./sent_with.ts";

/** Linux passes no longer argument than 128 KB to a program. */
const LONGEST_WORD = 100_000;

/** Whether a body can be written out as an argument. Any other goes to standard input. */
function fitsAWord(body: Body): boolean {
  // deno-lint-ignore no-control-regex
  return body.isPlainUtf8 && body.size <= LONGEST_WORD && !/[\x00-\x08\x0b-\x1f\x7f]/.test(body.text);
}

function commandLine(words: readonly string[], body: Body | undefined): string {
  const command = words.map(shellQuote).join(" ");
  return !body || fitsAWord(body) ? command : `echo ${body.bytes.toBase64()} | base64 -d | ${command}`;
}

/** Each flag that has a value. `true` gives the flag alone. */
function flagWords(flags: Record<string, string | boolean | undefined>): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (!value) return [];
    return value === true ? [name] : [name, value];
  });
}

/** A `.proto` file's imports count from its own folder or from one above it. */
function protoWords(file: string): string[] {
  if (!file.endsWith(".proto")) return ["-protoset", file];
  const folders = [dirname(file)];
  for (let above = dirname(folders[0]); isInside(".", above) && !folders.includes(above); above = dirname(above)) {
    folders.push(above);
  }
  return [...folders.flatMap((folder) => ["-import-path", folder]), "-proto", basename(file)];
}

function grpcurl(request: Request): string {
  const { url, method, body, sentWith: { tls = {}, protoFiles = [] } = {} } = request;
  const [, secure, host = url] = /^grpc(s?):\/\/([^/]*)/.exec(url) ?? [];
  const connection = flagWords({
    "-plaintext": !secure,
    "-insecure": tls.insecureSkipVerify,
    "-cacert": tls.caFile,
    "-cert": tls.certFile,
    "-key": tls.keyFile,
    "-authority": tls.serverName,
  });
  const metadata = Object.entries(shownHeaders(request)).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const message = !body || fitsAWord(body) ? body?.text ?? "{}" : "@";
  // grpcurl knows no default port.
  const address = /:\d+$/.test(host) ? host : `${host}:${secure ? 443 : 80}`;
  const descriptions = protoFiles.flatMap(protoWords);
  return commandLine(["grpcurl", ...connection, ...descriptions, ...metadata, "-d", message, address, method], body);
}

/** With `follows`, a POST is left for curl to infer from its body: `-X` would keep the method after a 303. */
function methodWords(method: string, body: Body | undefined, follows: boolean): string[] {
  if (method === "HEAD") return ["-I"];
  const isImplied = method === "GET" ? !body : method === "POST" && follows;
  return isImplied ? [] : ["-X", method];
}

function curlWords(request: Request, follows: boolean): string[] {
  const { method, sentWith: { tls = {} } = {} } = request;
  const body = wireBody(request);
  // `fetch` escapes what curl would refuse, or send as it is.
  const url = /[^!-~]|["<>`]/.test(request.url) ? URL.parse(request.url)?.href ?? request.url : request.url;
  const words = [...methodWords(method, body, follows), url];
  // An empty -b has curl send the cookies that a redirect sets.
  if (follows) words.push("-L", "-b", "");
  words.push(...flagWords({
    "--globoff": /[[\]{}]/.test(url),
    "--insecure": tls.insecureSkipVerify,
    "--cacert": tls.caFile,
    "--cert": tls.certFile,
    "--key": tls.keyFile,
  }));
  const headers = shownHeaders(request);
  for (const [name, value] of Object.entries(headers)) {
    if (!/^content-length$/i.test(name)) words.push("-H", value ? `${name}: ${value}` : `${name};`);
  }
  if (!body && method !== "POST") return words;
  // Unless told otherwise, curl calls any body a form.
  if (!headerKey(headers, "Content-Type")) words.push("-H", "Content-Type:");
  return [...words, ...!body || fitsAWord(body) ? ["--data-raw", body?.text ?? ""] : ["--data-binary", "@-"]];
}

/** curl cannot turn a PUT or a DELETE into a GET as it follows a 303, so that GET is written out as a second request. */
function withSecondRequest(request: Request, from: string, to: string): string[] {
  const isSameOrigin = URL.parse(from)?.origin === URL.parse(to)?.origin;
  const kept = Object.entries(shownHeaders(request)).filter(([name]) => isSameOrigin && !/^content-/i.test(name));
  const sentWith = isSameOrigin ? { tls: request.sentWith?.tls } : undefined;
  const second = { method: "GET", url: to, headers: Object.fromEntries(kept), sentWith };
  return [...curlWords({ ...request, url: from }, false), "--next", ...curlWords(second, true)];
}

/** `response` tells whether the request was redirected, and whether its answer came compressed or as a stream. */
export function curlCommand(request: Request, response?: Response): string {
  if (request.protocol) return grpcurl(request);
  const { redirects = [], headers, stream } = response ?? {};
  const turn = request.method !== "POST" && redirects.find(({ status }) => becomesGet(request.method, status));
  const words = turn ? withSecondRequest(request, turn.from, turn.to) : curlWords(request, redirects.length > 0);
  const reading = flagWords({
    "--compressed": headerValue(headers, "Content-Encoding") !== undefined,
    "--no-buffer": stream !== undefined,
  });
  return commandLine(["curl", ...words, ...reading], wireBody(request));
}
