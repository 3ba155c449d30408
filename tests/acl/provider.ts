// A provider on loopback, and the documents and answers from which a contract is drafted.
import { digestOf } from "../../lib/core/digest.ts";
import { reply, serve } from "../support/mod.ts";

export const CREDENTIAL = { A3S_TEST_PROVIDER_AUTHORIZATION_TEST: "Bearer k3y-of-the-provider" };
export const IDENTITY = { provider: "local", model: "small" };

/** `answer` gets the request and its number, and gives the response. A `Response` or `HANG` is sent as it is. */
export function provider(answer) {
  return serve(async ({ json }, count) => {
    const response = await answer(json.request, count);
    const isRaw = response instanceof Response || typeof response === "symbol";
    return isRaw ? response : reply(200, { status: "success", protocol: json.protocol, response });
  });
}

export const providerBlock = (url) =>
  `provider { name = "local" model = "small" endpoint = "${url}/v1" authorization_env = "${Object.keys(CREDENTIAL)}" }`;

export const PRD = "# Café\nCustomers can pay with one button.\n";
export const QUOTE = { quote: "Customers can pay", start: 8, end: 25 };

/** A contract that rests on the PRD, with the one variant `wide`. */
export const contractOf = (elements) =>
  `surface_contract "checkout" {
    context { mode = "operate" audience = ["customer"] primary_outcome = "pay" }
    provenance "prd" { kind = "prd" uri = "prd.md" digest = "${digestOf(PRD)}" status = "reviewed" confidence = 100 }
    variant "wide" { state = "ready" ${elements} }
  }`;

export const generationConfig = (url, more = "") =>
  `contract_generation "checkout" {
    max_cost_microusd = 100
    ${more}
    context { mode = "operate" audience = ["customer"] primary_outcome = "pay" }
    ${providerBlock(url)}
    source "prd" { kind = "prd" path = "prd.md" }
    source "art" { kind = "design" path = "art.png" media_type = "image/png" width = 800 height = 600 }
  }`;

/** What a provider that is shown a screenshot must repeat. */
function echoOf({ screenshot_sha256, width, height, observation_id }) {
  const usage = { input_units: 1, output_units: 1, cost_microusd: 5 };
  return { identity: IDENTITY, screenshot_sha256, width, height, observation_id, usage };
}

export function grounded(request) {
  const onButton = { geometry: { kind: "box", x: 380, y: 230, width: 40, height: 40 }, confidence: 0.9, label: "Pay" };
  const onNothing = { geometry: { kind: "point", x: 900, y: 700 }, confidence: 0.2, label: null };
  return { ...echoOf(request), coordinate_space: "screenshot_pixels", candidates: [onButton, onNothing] };
}

export function audited(request, target) {
  const { surface_revision, page_context_sha256, dimensions, page_context } = request;
  target ??= { kind: "node", node_id: page_context.nodes.find(({ role }) => role === "button").id };
  const words = { summary: "Faint", rationale: "Grey on grey", recommendation: "Darken it" };
  const findings = [{ id: "f1", dimension: "color_use", priority: "high", ...words, confidence: 80, target }];
  return { ...echoOf(request), surface_revision, page_context_sha256, dimensions, findings };
}

/** The two sources agree on the button, except for its name. */
export function drafted({ context, sources }) {
  const pay = { id: "pay", test_id: "pay", role: "button", required: true, severity: "blocking", enabled: null };
  const candidate = (source_id, proposal) => ({
    source_id,
    context: { ...context },
    variants: [{ id: "wide", state: "ready", elements: [{ confidence: 90, ...proposal }] }],
  });
  const design_region = { source_id: "art", coordinate_space: "image_pixels", x: 10, y: 20.5, width: 80, height: 30 };
  return {
    identity: { ...IDENTITY },
    source_digests: sources.map(({ id, kind, uri, sha256 }) => ({ source_id: id, kind, uri, sha256 })),
    candidates: [
      candidate("prd", { element: { ...pay, name: "Pay" }, source_spans: [{ source_id: "prd", ...QUOTE }] }),
      candidate("art", { element: { ...pay, name: "Buy" }, design_region }),
    ],
    usage: { input_tokens: 10, output_tokens: 5, cost_microusd: 100 },
  };
}
