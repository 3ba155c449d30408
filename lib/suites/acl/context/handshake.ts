/** Asks a page's kit whether it is one that the repair loop can work with. */
import { messageOf, type Problem } from "../../../core/diagnostic.ts";
import { listOf, openObject, string } from "../../../core/shape/mod.ts";
import { showValue } from "../../../core/text.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { poll } from "../../../transport/patience.ts";
import { BRIDGE, CONTEXT_PROTOCOL, evaluate, isPageChange } from "./bridge.ts";
import { misfit } from "./shapes.ts";

const HANDSHAKE_PROTOCOL = "a3s.test.testkit-handshake/1";
export const ORIGINAL_PACKAGE = "@a3s-lab/testkit";
const OUR_PACKAGE = "aat";
const MOUNT_MS = 5000;
const CAPABILITIES = [
  "bounded_snapshot",
  "component_boundaries",
  "design_references",
  "geometry",
  "repair_queue",
  "revision_wait",
  "scoped_inspection",
];
const HAS_OVERLAY = `[...document.querySelectorAll("[data-a3s-testkit-overlay]")].some((host) => host.shadowRoot)`;

interface Greeting {
  protocol: string;
  packageName: string;
  sdkVersion: string;
  pageContextProtocol: string;
  capabilities: string[];
}

const GREETING = openObject({
  "protocol packageName sdkVersion pageContextProtocol": string,
  capabilities: listOf(string),
});

/** As `dev --json` prints it. */
export interface Handshake {
  protocol: string;
  package_name: string;
  sdk_version: string;
  page_context_protocol: string;
  capabilities: string[];
  review_overlay_mounted: boolean;
}

function refusal(code: string, message: string): Problem {
  return webProblem(`testkit_${code}`, `the page's Test Kit ${message}`);
}

/** Whether a version of `@a3s-lab/testkit` speaks the protocol as we do. */
export function isSupportedVersion(version: string): boolean {
  return /^0\.[4-6]\.\d+(?:\+[\w.-]+)?$/.test(version);
}

function checkOriginal({ packageName, sdkVersion, capabilities }: Greeting): void {
  if (packageName !== ORIGINAL_PACKAGE) throw refusal("package_unsupported", `is ${showValue(packageName)}`);
  if (!/^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(sdkVersion)) {
    throw refusal("sdk_version_invalid", `gives ${showValue(sdkVersion)} as its version`);
  }
  if (!isSupportedVersion(sdkVersion)) {
    throw refusal("sdk_version_unsupported", `is version ${sdkVersion}; 0.4 to 0.6 are supported`);
  }
  if (capabilities.some((name, at) => at > 0 && capabilities[at - 1] >= name)) {
    throw refusal("capabilities_invalid", "lists its capabilities out of order, or one of them twice");
  }
  const missing = CAPABILITIES.filter((name) => !capabilities.includes(name));
  if (missing.length > 0) throw refusal("capability_missing", `lacks ${missing.join(", ")}`);
}

async function greet(tab: Tab): Promise<Greeting> {
  if (!await evaluate(tab, `typeof ${BRIDGE}.probe === "function"`)) throw refusal("bridge_invalid", "is no bridge");
  if (!await evaluate(tab, `typeof ${BRIDGE}.handshake === "function"`)) {
    throw refusal("handshake_missing", "has no handshake; upgrade it to 0.4 or later");
  }
  const greeting = await evaluate<Greeting>(tab, `${BRIDGE}.handshake()`).catch((thrown) => {
    throw isPageChange(thrown) ? thrown : refusal("handshake_failed", `failed its handshake: ${messageOf(thrown)}`);
  });
  const reason = misfit(GREETING, greeting);
  if (reason !== undefined) throw refusal("handshake_invalid", `gave a malformed handshake: ${reason}`);
  if (greeting.protocol !== HANDSHAKE_PROTOCOL) {
    throw refusal("handshake_protocol_unsupported", `speaks ${showValue(greeting.protocol)}`);
  }
  if (greeting.packageName !== OUR_PACKAGE) checkOriginal(greeting);
  if (greeting.pageContextProtocol !== CONTEXT_PROTOCOL) {
    throw refusal("page_context_protocol_unsupported", `speaks ${showValue(greeting.pageContextProtocol)}`);
  }
  return greeting;
}

/** A kit that is required gets five seconds to mount. One that is not may be absent, but not broken. */
export async function handshake(tab: Tab, isRequired: boolean): Promise<Handshake | undefined> {
  const patience = { ...tab.host.patience, timeoutMs: isRequired ? MOUNT_MS : 0 };
  const holds = (expression: string): Promise<boolean | undefined> =>
    poll(patience, () =>
      evaluate<boolean>(tab, expression).catch((thrown) => {
        if (!isPageChange(thrown)) throw thrown;
        return false;
      }));
  if (!await holds(`${BRIDGE} != null`)) {
    if (!isRequired) return undefined;
    const advice = "embed it, or set required = false in the profile to get aat's own kit";
    throw webProblem("testkit_bridge_missing", `the profile requires Test Kit, and the page has none; ${advice}`);
  }
  const { protocol, packageName, sdkVersion, pageContextProtocol, capabilities } = await greet(tab);
  const hasOverlay = await holds(HAS_OVERLAY) === true;
  if (isRequired && !hasOverlay) throw refusal("review_overlay_missing", "shows no review overlay");
  return {
    protocol,
    package_name: packageName,
    sdk_version: sdkVersion,
    page_context_protocol: pageContextProtocol,
    capabilities,
    review_overlay_mounted: hasOverlay,
  };
}
