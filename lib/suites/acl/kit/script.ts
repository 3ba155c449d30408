/** Our own kit, as a script for every document of a browser. `deno task pages` builds it from `page/`. */
import bundle from "./kit.js.txt" with { type: "text" };

/** `bridge` only answers questions about the page. `review` also shows the overlay. */
export type Kit = "bridge" | "review";

export function kitScript(kit: Kit): string {
  return `((withOverlay) => {\n${bundle}\n})(${kit === "review"})`;
}
