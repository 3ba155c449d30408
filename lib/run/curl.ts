/** A recorded request as a command line for a POSIX shell: `curl`, or `grpcurl` for gRPC. */
import { shellQuote } from "../core/text.ts";
import { headerKey, type Request } from "../transport/message.ts";

function grpcurl({ url, method, headers, body }: Request): string[] {
  const [, secure, host] = /^grpc(s?):\/\/([^/]*)/.exec(url) ?? [];
  const metadata = Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  return ["grpcurl", ...secure ? [] : ["-plaintext"], ...metadata, "-d", body?.text ?? "{}", host ?? url, method];
}

export function curlCommand(request: Request): string {
  if (request.protocol) return grpcurl(request).map(shellQuote).join(" ");
  const { method, url, headers, body } = request;
  const words = ["curl"];
  if (method === "HEAD") words.push("-I");
  else if (method !== "GET") words.push("-X", method);
  words.push(url);
  if (/[[\]{}]/.test(url)) words.push("--globoff");
  for (const [name, value] of Object.entries(headers)) words.push("-H", value ? `${name}: ${value}` : `${name};`);
  // Unless told otherwise, curl calls any body a form.
  if (body && !headerKey(headers, "Content-Type")) words.push("-H", "Content-Type:");
  // deno-lint-ignore no-control-regex
  const fitsAWord = !body || (body.isText && !/[\x00-\x08\x0b-\x1f\x7f]/.test(body.text));
  if (body) words.push(...fitsAWord ? ["--data-raw", body.text] : ["--data-binary", "@-"]);
  const command = words.map(shellQuote).join(" ");
  return fitsAWord ? command : `echo ${body.bytes.toBase64()} | base64 -d | ${command}`;
}
