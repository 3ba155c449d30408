/** Reads curl's options into the request that they describe. */
import { problem } from "../../core/diagnostic.ts";
import { suggestion } from "../../core/suggest.ts";
import { percentEncode } from "../../core/text.ts";
import type { Pair, Part } from "../inline/request.ts";
import { VARIABLE_MARK } from "./words.ts";

export interface CurlCall {
  urls: string[];
  method?: string;
  headers: Pair[];
  /** The pieces of the body, each as it is sent. */
  data: string[];
  query: string[];
  file?: string;
  isJson?: boolean;
  isUpload?: boolean;
  /** The data goes in the query. */
  isGet?: boolean;
  parts: Part[];
  login?: string;
  followsRedirects?: boolean;
  timeout?: string;
  /** A sentence for each option that the plan does not honour. */
  unhonoured: string[];
}

type Option = (call: CurlCall, value: string) => unknown;

function header(name: string): Option {
  return (call, value) => call.headers.push({ name, value });
}

function addData(call: CurlCall, value: string): void {
  if (value.startsWith("@")) call.file = value.slice(1);
  else call.data.push(value);
}

/** `name=content` with its content encoded. A shell variable in it is encoded when it is filled in. */
function encodedPair(call: CurlCall, value: string): string {
  if (/^[^=]*@/.test(value)) call.unhonoured.push("--data-urlencode reads a file here; write its content in the plan");
  const [, name = "", content = value] = /^([^=]*)=(.*)$/s.exec(value) ?? [];
  const encoded = content.split(VARIABLE_MARK).map(percentEncode).join(VARIABLE_MARK);
  return name ? `${name}=${encoded}` : encoded;
}

function addPart(call: CurlCall, written: string): void {
  const [name, rest = ""] = written.split(/=(.*)/s);
  const [content, ...settings] = rest.split(/;(?=type=|filename=)/);
  const unquoted = (text: string): string => text.replace(/^"(.*)"$/s, "$1");
  const setting = (key: string) =>
    settings.filter((one) => one.startsWith(key)).map((one) => unquoted(one.slice(key.length))).at(0);
  const source = /^[@<]/.test(content) ? { file: unquoted(content.slice(1)) } : { value: unquoted(content) };
  if (content.startsWith("<")) call.unhonoured.push(`--form ${name}=<FILE is sent as a file, not as a field`);
  call.parts.push({ name, ...source, contentType: setting("type="), filename: setting("filename=") });
}

/** By their names, with the short one last. These take a value. */
const WITH_VALUE: Record<string, Option> = {
  "--url": (call, value) => call.urls.push(value),
  "--request -X": (call, value) => (call.method = value.toUpperCase()),
  "--header -H"(call, written) {
    const [, name = "", mark, value = ""] = /^([^:;]*)([:;])\s*(.*)$/s.exec(written) ?? [];
    if (!mark) call.unhonoured.push("a --header that is not NAME: VALUE is left out");
    else if (value !== "" || mark === ";") call.headers.push({ name: name.trim(), value });
  },
  "--user-agent -A": header("User-Agent"),
  "--referer -e": header("Referer"),
  "--range -r": (call, value) => header("Range")(call, `bytes=${value}`),
  "--oauth2-bearer": (call, value) => header("Authorization")(call, `Bearer ${value}`),
  "--cookie -b": (call, value) =>
    value.includes("=")
      ? header("Cookie")(call, value)
      : call.unhonoured.push("--cookie names a file; set settings.cookies: true"),
  "--user -u": (
    call,
    value,
  ) => (call.login = value.includes(":") ? value : `${value}:${VARIABLE_MARK}PASSWORD${VARIABLE_MARK}`),
  "--data --data-ascii --data-binary -d": addData,
  "--data-raw": (call, value) => call.data.push(value),
  "--data-urlencode": (call, value) => call.data.push(encodedPair(call, value)),
  "--url-query": (call, value) => call.query.push(encodedPair(call, value)),
  "--json"(call, value) {
    call.isJson = true;
    addData(call, value);
  },
  "--form -F": addPart,
  "--form-string"(call, written) {
    const [name, value = ""] = written.split(/=(.*)/s);
    call.parts.push({ name, value });
  },
  "--upload-file -T": (call, file) => Object.assign(call, { file, isUpload: true }),
  "--max-time -m": (call, value) => (call.timeout = `${value}s`),
  // These only say what curl does with the response.
  "--output -o --dump-header -D --write-out -w --stderr --trace --trace-ascii": () => {},
};

const SWITCHES: Record<string, (call: CurlCall) => unknown> = {
  "--get -G": (call) => (call.isGet = true),
  "--head -I": (call) => (call.method ??= "HEAD"),
  "--location -L": (call) => (call.followsRedirects = true),
  "--silent -s --show-error -S --verbose -v --include --show-headers -i --fail -f --fail-with-body": () => {},
  "--compressed --globoff -g --no-buffer -N --progress-bar -# --no-progress-meter --remote-name -O --basic": () => {},
};

/** What a plan cannot do as curl does, with the way round it. */
const UNHONOURED: { names: string; takesValue?: true; advice: string }[] = [
  { names: "--insecure -k", advice: "certificates are always checked, so name yours as tls.caFile in the environment" },
  { names: "--cacert --capath --cert -E --key", takesValue: true, advice: "set tls in the environment" },
  { names: "--proxy -x --proxy-user -U --noproxy", takesValue: true, advice: "set HTTPS_PROXY or NO_PROXY" },
  { names: "--retry --retry-delay --retry-max-time", takesValue: true, advice: "give the step retry" },
  { names: "--cookie-jar -c", takesValue: true, advice: "set settings.cookies: true in the environment" },
  { names: "--digest --ntlm --negotiate --anyauth --netrc -n", advice: "that kind of authentication is not supported" },
  { names: "--aws-sigv4", takesValue: true, advice: "requests are not signed" },
  {
    names: "--resolve --connect-to --unix-socket --interface",
    takesValue: true,
    advice: "the URL alone says where it goes",
  },
  {
    names: "--connect-timeout --max-redirs --limit-rate --config -K",
    takesValue: true,
    advice: "a plan has no such setting",
  },
  {
    names: "--http1.0 -0 --http1.1 --http2 --http3 --ipv4 -4 --ipv6 -6 --path-as-is --location-trusted",
    advice: "the client decides that",
  },
];

function entryFor<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.entries(table).find(([names]) => names.split(" ").includes(name))?.[1];
}

function unknownOption(name: string): Error {
  const known = [...Object.keys({ ...WITH_VALUE, ...SWITCHES }), ...UNHONOURED.map(({ names }) => names)].join(" ")
    .split(" ");
  return problem("bad-curl", `curl's option ${name} cannot be honoured${suggestion(name, known)}`, {
    advice: "remove it from the line",
  });
}

/** `words` follow the command's name. */
export function readOptions(words: readonly string[]): CurlCall {
  const call: CurlCall = { urls: [], headers: [], data: [], query: [], parts: [], unhonoured: [] };
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (!/^-./.test(word)) {
      call.urls.push(word);
      continue;
    }
    // Short options may be joined, as in `-sSL`, and hold their value, as in `-XPOST`.
    const name = word.startsWith("--") ? word.split("=")[0] : word.slice(0, 2);
    const attached = word.slice(name.length + (word.startsWith("--") ? 1 : 0));
    const unhonoured = UNHONOURED.find(({ names }) => names.split(" ").includes(name));
    const option = entryFor(WITH_VALUE, name);
    const toggle = entryFor(SWITCHES, name);
    if (!option && !toggle && !unhonoured) throw unknownOption(name);
    if (unhonoured) call.unhonoured.push(`${name} is not honoured: ${unhonoured.advice}`);
    if (option || unhonoured?.takesValue) {
      const value = attached || queue.shift();
      if (value === undefined) throw problem("bad-curl", `curl's option ${name} lacks its value`);
      option?.(call, value);
    } else {
      toggle?.(call);
      if (attached) queue.unshift(`-${attached}`);
    }
  }
  return call;
}
