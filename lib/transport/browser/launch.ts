/** Finds the user's Chrome, Chromium or Edge, and starts it with a profile of its own. */
import { messageOf, type Problem } from "../../core/diagnostic.ts";
import { join } from "../../core/path.ts";
import { type Patience, within } from "../patience.ts";
import { findExecutable } from "../process/executable.ts";
import { privateFolder } from "../process/folder.ts";
import type { OwnedProcess } from "../process/owned.ts";
import { startPiped } from "../process/piped.ts";
import { Connection } from "./connection.ts";
import { webProblem } from "./failure.ts";
import { flagsToKeepTo } from "./hosts.ts";

export interface LaunchOptions {
  executable?: string;
  headed?: boolean;
  syntheticMicrophone?: boolean;
  /** When set, the browser reaches no other host. */
  hosts?: readonly string[];
  cleanupTimeoutMs: number;
}

export interface Launched {
  process: OwnedProcess;
  connection: Connection;
  /** A private folder, which is removed with the browser. */
  profile: string;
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
  // A port would be open to every user of the machine, and the protocol has no authentication.
  "remote-debugging-pipe",
];

function flagsFor({ headed, syntheticMicrophone, hosts }: LaunchOptions, profile: string): string[] {
  return [
    ...FLAGS,
    `user-data-dir=${profile}`,
    ...headed ? [] : ["headless", "disable-gpu", "mute-audio", "hide-scrollbars"],
    ...syntheticMicrophone
      ? ["use-fake-device-for-media-stream", "use-fake-ui-for-media-stream"]
      : ["deny-permission-prompts"],
    ...hosts ? flagsToKeepTo(hosts) : [],
    // Chromium refuses to run its sandbox as root.
    ...Deno.uid() === 0 || Deno.env.get("AAT_BROWSER_NO_SANDBOX") ? ["no-sandbox"] : [],
  ].map((flag) => `--${flag}`);
}

/** How much of what the browser printed is kept, to say why it did not start. */
const KEPT_CHARACTERS = 600;

function endedEarly(said: string): Problem {
  const advice = /sandbox/i.test(said) ? "\nwhere no sandbox can run, set AAT_BROWSER_NO_SANDBOX=1" : "";
  const reason = said.trim() || "it gave no reason";
  return webProblem("browser_start_failed", `the browser ended as it started: ${reason}${advice}`);
}

/** Resolves once the browser answers. If it fails, nothing is left behind. */
export async function launch(options: LaunchOptions, patience: Patience): Promise<Launched> {
  const program = findBrowser(options.executable);
  const named = options.executable ?? Deno.env.get("AAT_BROWSER");
  if (!program) {
    throw webProblem("command_unavailable", `no browser found${named ? ` at ${named}` : ""}: ${HOW_TO_GET_A_BROWSER}`);
  }
  const profile = privateFolder("aat-browser-");
  let said = "";
  const { process, pipe } = await startPiped(program, {
    args: flagsFor(options, profile),
    env: { BREAKPAD_DUMP_LOCATION: profile, TMPDIR: profile },
    folder: profile,
    onOutput(bytes) {
      said = (said + new TextDecoder().decode(bytes)).slice(-KEPT_CHARACTERS);
    },
  }).catch((thrown) => {
    throw webProblem("command_unavailable", `cannot start ${program}: ${messageOf(thrown)}`);
  });
  const connection = new Connection(pipe);
  const late = () => webProblem("browser_start_failed", `the browser did not start within ${patience.timeoutMs} ms`);
  try {
    await within(patience, connection.send("Browser.getVersion"), late);
    return { process, connection, profile };
  } catch (thrown) {
    const hasEnded = thrown === connection.lost;
    await process.stop(options.cleanupTimeoutMs).finally(() => connection.close());
    throw hasEnded ? endedEarly(said) : thrown;
  }
}
