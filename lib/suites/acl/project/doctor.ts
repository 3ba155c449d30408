/** Checks that a profile can work on this machine. */
import { messageOf } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { own } from "../../../core/json.ts";
import { foldersUpward, join } from "../../../core/path.ts";
import { findBrowser, HOW_TO_GET_A_BROWSER } from "../../../transport/browser/launch.ts";
import { findExecutable } from "../../../transport/process/executable.ts";
import { isSupportedVersion, ORIGINAL_PACKAGE } from "../context/handshake.ts";
import { isPackageManager, readPackage } from "./discover.ts";
import type { Profile } from "./profile.ts";
import { answers } from "./server.ts";

export interface Finding {
  id: string;
  status: "passed" | "warning" | "failed";
  summary: string;
  fix?: string;
}

function finding(
  id: string,
  good: string | false | undefined,
  bad: string,
  fix: string,
  status: Finding["status"] = "failed",
): Finding {
  return good ? { id, status: "passed", summary: good } : { id, status, summary: bad, fix };
}

function packageFindings({ server: { executable, args, folder } }: Profile): Finding[] {
  if (!isPackageManager(executable)) return [];
  try {
    const { scripts } = readPackage(folder);
    const script = args[0] === "run" ? args[1] : undefined;
    const has = `package.json has a script "${script}"`;
    const lacks = `package.json has no script "${script}"`;
    return [
      { id: "package.metadata", status: "passed", summary: "package.json can be read" },
      ...script
        ? [finding("dev.script", !!own(scripts, script) && has, lacks, "add it, or change dev_server.args")]
        : [],
    ];
  } catch (thrown) {
    return [{
      id: "package.metadata",
      status: "failed",
      summary: messageOf(thrown),
      fix: "put a valid package.json there",
    }];
  }
}

/** The kit may be installed anywhere above the project, as in a monorepo, or come from a script tag. */
function kitFindings({ root, requiresTestKit }: Profile): Finding[] {
  const id = "testkit.dependency";
  if (!requiresTestKit) {
    return [{ id, status: "passed", summary: "Test Kit is optional, and aat brings a kit of its own" }];
  }
  const installed = foldersUpward(root).map((folder) => join(folder, "node_modules", ORIGINAL_PACKAGE))
    .find((folder) => kindOf(join(folder, "package.json")));
  if (!installed) {
    const summary = `the profile requires Test Kit, and ${ORIGINAL_PACKAGE} is not installed`;
    return [{ id, status: "warning", summary, fix: "install it, or set required = false to get aat's own kit" }];
  }
  const version = String(readPackage(installed).version);
  const good = isSupportedVersion(version) && `version ${version} is supported`;
  return [
    { id, status: "passed", summary: "the profile requires Test Kit" },
    { id: "testkit.installed", status: "passed", summary: `${ORIGINAL_PACKAGE} is installed` },
    finding("testkit.compatibility", good, `version ${version} is not supported`, "install a version from 0.4 to 0.6"),
  ];
}

/** With `connect`, the URL is asked too. */
export async function examine(profile: Profile, connect: boolean): Promise<Finding[]> {
  const { server: { executable, folder, url }, browser } = profile;
  return [
    ...packageFindings(profile),
    finding(
      "dev.executable",
      findExecutable(executable, folder),
      `cannot find ${executable}`,
      "install it, or change dev_server.executable",
    ),
    connect
      ? finding("dev.url", await answers(url) && `${url} answers`, `${url} does not answer`, "start it: aat acl dev")
      : finding("dev.url", false, `${url} was not tried`, "try it with --connect", "warning"),
    finding("browser.executable", findBrowser(browser.executable), "no browser found", HOW_TO_GET_A_BROWSER),
    ...kitFindings(profile),
  ];
}
