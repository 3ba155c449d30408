/** A worker's `gui_host` profile: the one application that its GUI scenarios drive. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { readSource } from "../../../core/files.ts";
import { dirname, resolve } from "../../../core/path.ts";
import { requireExisting } from "../../../transport/desktop/application.ts";
import type { DesktopOptions } from "../../../transport/desktop/options.ts";
import { requirePrograms } from "../../../transport/desktop/programs.ts";
import { onlyBlock, readLeaf } from "../syntax/blocks.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { desktopOptionsOf, type GuiSettings } from "./settings.ts";

export interface GuiHost {
  id: string;
  /** For `ScenarioOptions.desktop`. */
  options: DesktopOptions;
  /** What the worker's inventory tells of it. */
  desktop: {
    profile_id: string;
    compatibility_profile: "linux-atspi";
    perception: DesktopOptions["profile"];
    target: "launch" | "attach";
    /** Of the profile's text, which says all that a scenario may reach. */
    host_permission_digest: string;
  };
}

const MACOS_ONLY = [
  ...["macos_bundle_id", "policy_file", "endpoint", "proxy_executable", "embedded_socket"],
  ...["permission_source", "permissions"],
];

/** Paths are from the profile's folder. A program's bare name is looked up on PATH. */
function readSettings(from: Attributes, folder: string): GuiSettings {
  const executable = from.optionalText("executable");
  const choice = <T extends string>(key: string, ...words: T[]): T | undefined =>
    from.has(key) ? from.choice(key, words, key) : undefined;
  return {
    executable: executable?.includes("/") ? resolve(folder, executable) : executable,
    arguments: from.has("arguments") ? from.texts("arguments") : [],
    working_directory: from.has("working_directory") ? resolve(folder, from.text("working_directory")) : undefined,
    target: choice("target", "launch", "attach"),
    attach_pid: from.has("attach_pid") ? from.integer("attach_pid", 1, 2 ** 32 - 1) : undefined,
    display: choice("display", "private", "current"),
    window_title: from.optionalText("window_title"),
    window_automation_id: from.optionalText("window_automation_id"),
    profile: choice("profile", "semantic", "window_vision") ?? "semantic",
  };
}

/** Throws if the profile is wrong, or if this machine cannot serve it. */
export function readGuiHost(path: string, cleanupTimeoutMs: number, warnings: Diagnostic[] = []): GuiHost {
  const source = readSource(path);
  const from = onlyBlock(source, "gui_host", { warnings, label: "id" });
  const forMacos = MACOS_ONLY.filter((key) => from.block.attributes.has(key));
  if (forMacos.length > 0) {
    const message = `the macOS desktop is not supported, and so neither is ${forMacos.join(", ")}`;
    from.refuse("platform_unsupported", forMacos[0], message, "name a Linux program with executable");
  }
  const settings = readLeaf(from, () => readSettings(from, dirname(source.path)));
  const options = desktopOptionsOf(
    settings,
    cleanupTimeoutMs,
    (key, why) => from.refuse("gui_invalid", key, `${key} ${why}`),
  );
  const { application, profile: perception } = options;
  requirePrograms(application.display);
  requireExisting(application);
  const [id] = from.block.labels;
  const described = { perception, target: application.mode, host_permission_digest: digestOf(source.text) };
  return { id, options, desktop: { profile_id: id, compatibility_profile: "linux-atspi", ...described } };
}
