/** Requests and responses, and the other things that a step got back: its screenshots and its visualizers. */
import type { Evidence, Exchange } from "../../../run/record.ts";
import type { Shown, StepView } from "../views/step.ts";
import { body, json } from "./code.ts";
import { type Child, el, h } from "./dom.ts";
import { badge, empty, pairs, section } from "./parts.ts";
import { embeddedAnswer, isReport, segment } from "./source.ts";

type Trip = Shown<Exchange>;

function headers(title: string, map: Record<string, string> = {}): Child {
  return section(title, pairs(Object.entries(map).map(([name, text]) => [name, h("code", text)])));
}

export function status(code: number | undefined, name: string | undefined, tone: string): Child {
  return code !== undefined && h(`span.status.${tone}`, name ?? code);
}

/** `address` is the step's, for the whole body. */
export function request({ request }: Trip, address?: string): Child {
  return request && [
    h("p.line", h("b", request.protocol ? "gRPC" : request.method), " ", request.url),
    request.originalUrl && h("p.dim", badge("override", "busy"), ` in place of ${request.originalUrl}`),
    request.body && body(request.body, address && `${address}/body?side=request`),
    headers(request.protocol ? "Metadata" : "Headers", request.headers),
  ];
}

export function response({ response, error }: Trip, address?: string): Child {
  if (!response) return empty(error ?? "No response.");
  const { status: code, grpcCode, grpcMessage, grpcDetails, redirects = [], truncated } = response;
  return [
    (grpcCode || !address) && h("p.line", status(code, grpcCode, code < 400 ? "good" : "bad"), " ", grpcMessage),
    redirects.map(({ status, from, to }) => h("p.dim", `${status}: ${from} → ${to}`)),
    truncated && empty("The body was cut when it was received."),
    !response.stream && body(response.body, address && `${address}/body?side=response`),
    section("Details", grpcDetails && json(grpcDetails)),
    headers("Headers", response.headers),
    headers("Trailers", response.trailers),
  ];
}

export function evidence({ kind, path, mediaType }: Evidence, run: string): Child {
  const address = `${run}/files/${segment(path)}`;
  const source = isReport ? embeddedAnswer<string>(address) : `/api${address}`;
  const name = source
    ? el("a", { href: source, download: path.split("/").at(-1) }, path)
    : `${path} (not in this report)`;
  const image = source && /^image\/(?:png|jpeg|webp|gif)$/.test(mediaType) && el("img", { src: source, alt: kind });
  return h("figure", h("figcaption", badge(kind), " ", name), image);
}

const COLOURS = [
  "bg",
  "surface",
  "text",
  "text-secondary",
  "text-muted",
  "border",
  "primary",
  "success",
  "warning",
  "danger",
];
let frame: { element: HTMLIFrameElement; body(): Promise<unknown> } | undefined;

/** The colours as the browser has worked them out for the theme in use. */
function theme(): Record<string, string> {
  const probe = document.body.appendChild(h("span"));
  const colours = COLOURS.map((name) => {
    probe.style.color = `var(--color-${name})`;
    return [`--color-${name}`, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}

addEventListener("message", async ({ source, data }) => {
  if (!frame || source !== frame.element.contentWindow) return;
  if (data?.type === "aat-visualizer-resize") {
    frame.element.style.height = `${Math.min(Number(data.height) + 2, 20_000)}px`;
  }
  if (data?.type !== "aat-visualizer-ready") return;
  (source as Window).postMessage({ type: "aat-visualizer-data", body: await frame.body(), theme: theme() }, "*");
});

export function visualizer(id: string, step: StepView, address: string): Child {
  const path = `/visualizers/${segment(id)}`;
  const shown = step.response?.body;
  if (!shown) return empty("The response has no body to draw.");
  if (shown.cut && isReport) return empty("The body is too large for this report to draw.");
  const source = isReport ? { srcdoc: embeddedAnswer<string>(path) } : { src: `/api${path}` };
  frame = {
    element: el("iframe", { sandbox: "allow-scripts", title: id, ...source }) as HTMLIFrameElement,
    body:
      async () => (shown.cut
        ? await (await fetch(`/api${address}/body?side=response`)).json()
        : JSON.parse(shown.text)),
  };
  return frame.element;
}
