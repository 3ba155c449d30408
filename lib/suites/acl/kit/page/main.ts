/** Puts the kit into a page, unless the app has a Test Kit of its own. */
import { createBridge } from "./bridge.ts";
import { Panel } from "./overlay/panel.ts";
import { Repairs } from "./repairs.ts";
import { Revisions } from "./revisions.ts";
import { Snapshots } from "./snapshots.ts";
import { Suggestions } from "./suggestions.ts";

/** The script that wraps this one sets it. */
declare const withOverlay: boolean;

const KEY = Symbol.for("a3s.test.page-context");
const CHECK_MS = 250;

function install(): void {
  if (Reflect.get(window, KEY)) return;
  const revisions = new Revisions();
  const snapshots = new Snapshots(revisions);
  const repairs = new Repairs(snapshots);
  const suggestions = withOverlay ? new Suggestions(revisions) : undefined;
  const bridge = createBridge(revisions, snapshots, repairs, suggestions);
  const panel = suggestions && new Panel(repairs, suggestions);
  // It stays configurable, since an app's own kit may come later, and then takes over.
  Object.defineProperty(window, KEY, { value: bridge, configurable: true, writable: true });
  const timer = setInterval(() => {
    if (Reflect.get(window, KEY) === bridge) return panel?.mount();
    clearInterval(timer);
    revisions.stop();
    panel?.remove();
  }, CHECK_MS);
}

if (window === top && /^https?:$/.test(location.protocol)) {
  addEventListener("DOMContentLoaded", install, { once: true });
}
