/** Finds the user's Chrome, Chromium or Edge, and starts it with a profile of its own. */
import { messageOf } from "../../core/diagnostic.ts";
import { kindOf } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { findExecutable, Owned, privateFolder } from "../owned.ts";
import { type Patience, poll } from "../patience.ts";
import { webProblem } from "./failure.ts";

export interface LaunchOptions {
  executable?: string;
  headed?: boolean;
  syntheticMicrophone?: boolean;
  /** When set, no other host resolves, which also stops what interception cannot see, such as WebSockets. */
  hosts?: readonly string[];
}

export const HOW_TO_GET_A_BROWSER =
  "install Chrome, Chromium or Edge (on Debian: apt install chromium), or name one with --browser-executable or AAT_BROWSER";

const ON_PATH = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "chrome",
  "msedge",
];
const MAC_NAMES = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PATHS = [
  "Google/Chrome/Application/chrome",
  "Chromium/Application/chrome",
  "Microsoft/Edge/Application/msedge",
];

function usualPlaces(): string[] {
  const under = (...variables: string[]): string[] => variables.flatMap((name) => Deno.env.get(name) ?? []);
  if (Deno.build.os === "darwin") {
    return ["", ...under("HOME")].flatMap((root) =>
      MAC_NAMES.map((app) => `${root}/Applications/${app}.app/Contents/MacOS/${app}`)
    );
  }
  return under("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA").flatMap((root) =>
    WINDOWS_PATHS.map((path) => join(root, path))
  );
}

export function findBrowser(named: string | undefined = Deno.env.get("AAT_BROWSER")): string | undefined {
  return (named ? [named] : [...ON_PATH, ...usualPlaces()]).values().map((name) => findExecutable(name)).find(Boolean);
}

/** The first group keeps every frame in its page's process, so that one session reaches them all. */
const FEATURES_OFF = [
  "IsolateOrigins,site-per-process,IsolateSandboxedIframes,BackForwardCache,Prerender2",
  "Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,HttpsUpgrades",
  "PaintHolding,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
];
const FLAGS = [
  ...["no-first-run", "no-default-browser-check", "no-startup-window", "no-pings", "no-service-autorun"],
  ...["disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "disable-breakpad"],
  ...["disable-extensions", "disable-component-extensions-with-background-pages", "disable-default-apps"],
  ...["disable-field-trial-config", "disable-search-engine-choice-screen", "disable-site-isolation-trials"],
  ...[
    "disable-background-timer-throttling",
    "disable-backgrounding-occluded-windows",
    "disable-renderer-backgrounding",
  ],
  ...["disable-popup-blocking", "disable-hang-monitor", "disable-dev-shm-usage", "disable-smooth-scrolling"],
  ...["password-store=basic", "use-mock-keychain", "enable-automation", "force-color-profile=srgb"],
  `disable-features=${FEATURES_OFF.join(",")}`,
  "remote-debugging-port=0",
];

function flagsFor({ headed, syntheticMicrophone, hosts }: LaunchOptions, profile: string): string[] {
  const proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
    .flatMap((name) => URL.parse(Deno.env.get(name) ?? "")?.hostname || []);
  const excluded = [...hosts ?? [], ...proxies].map((host) => `, EXCLUDE ${host.replace(/^\[|\]$/g, "")}`).join("");
  return [
    ...FLAGS,
    `user-data-dir=${profile}`,
    ...headed ? [] : ["headless", "disable-gpu", "mute-audio", "hide-scrollbars"],
    ...syntheticMicrophone
      ? ["use-fake-device-for-media-stream", "use-fake-ui-for-media-stream"]
      : ["deny-permission-prompts"],
    ...hosts ? [`host-resolver-rules=MAP * ~NOTFOUND${excluded}`] : [],
    // Chromium refuses to run its sandbox as root.
    ...Deno.uid() === 0 || Deno.env.get("AAT_BROWSER_NO_SANDBOX") ? ["no-sandbox"] : [],
  ].map((flag) => `--${flag}`);
}

export function startBrowser(options: LaunchOptions): Owned {
  const program = findBrowser(options.executable);
  const named = options.executable ?? Deno.env.get("AAT_BROWSER");
  if (!program) {
    throw webProblem("command_unavailable", `no browser found${named ? ` at ${named}` : ""}: ${HOW_TO_GET_A_BROWSER}`);
  }
  const profile = privateFolder("aat-browser-");
  const env = { BREAKPAD_DUMP_LOCATION: profile, TMPDIR: profile };
  try {
    return new Owned(program, { args: flagsFor(options, profile), env, stderr: "piped" }, profile);
  } catch (thrown) {
    throw webProblem("command_unavailable", `cannot start ${program}: ${messageOf(thrown)}`);
  }
}

/** Waits for the browser to say where it listens. */
export async function devToolsAddress(browser: Owned, patience: Patience): Promise<string> {
  let said = "";
  const keep = new WritableStream<string>({ write: (text) => void (said = (said + text).slice(-600)) });
  browser.child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(keep).catch(() => {});
  const file = join(browser.folder!, "DevToolsActivePort");
  const address = await poll(patience, () => {
    const [, port, path] = /^(\d+)\r?\n(\/.+-\w{12})/.exec(kindOf(file) ? Deno.readTextFileSync(file) : "") ?? [];
    if (path) return `ws://127.0.0.1:${port}${path}`;
    if (browser.running) return undefined;
    const advice = /sandbox/i.test(said) ? "\nwhere no sandbox can run, set AAT_BROWSER_NO_SANDBOX=1" : "";
    throw webProblem(
      "browser_start_failed",
      `the browser ended as it started: ${said.trim() || "it gave no reason"}${advice}`,
    );
  });
  if (address) return address;
  throw webProblem("browser_start_failed", `the browser did not start within ${patience.timeoutMs} ms`);
}
