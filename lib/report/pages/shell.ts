/** The one HTML document of the web UI and of the HTML report. `deno task pages` builds its script from `app/`. */
import script from "./app.js.txt" with { type: "text" };
import style from "./app/style.css" with { type: "text" };

const ICON = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E" +
  "%3Crect width='16' height='16' rx='4' fill='%234f46e5'/%3E%3Cpath d='m4 8 3 3 5-6' fill='none' stroke='white' stroke-width='2'/%3E%3C/svg%3E";

/** A visualizer may draw and load images, and nothing else. */
export const VISUALIZER_POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: https:; form-action 'none'";

/**
 * `data` holds the answers that the page would otherwise ask a server for, by API path; each is parsed only when it is
 * wanted. A frame made from text inherits the page's policy, so a report's own has to let visualizers run.
 */
export function shell(nonce: string | undefined, data: Iterable<[path: string, value: unknown]> = []): string {
  const policy = nonce
    ? `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; frame-src 'self'`
    : VISUALIZER_POLICY;
  const answers = [...data].map(([path, value]) =>
    `<script type="application/json" data-path="${encodeURI(path)}">${
      JSON.stringify(value ?? null).replaceAll("<", "\\u003c")
    }</script>\n`
  );
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'">
<title>aat</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
${answers.join("")}<script type="module"${nonce ? ` nonce="${nonce}"` : ""}>${script}</script>
</body>
</html>
`;
}
