/** A project from a recording of a browser or a proxy: one plan, with its values wired from step to step. */
import type { Operation } from "../../contract/openapi/operation.ts";
import { basename } from "../../core/path.ts";
import { counted, percentDecode } from "../../core/text.ts";
import type { ProjectDraft } from "../draft/model.ts";
import { movedTo } from "../inline/address.ts";
import { Credentials, type Spot, withoutScheme } from "../inline/credentials.ts";
import { inlineDraft, oneOrMore, unlessEmpty } from "../inline/project.ts";
import { decoderFor, type Fill, inlineRequest, type Pair, type PlainRequest } from "../inline/request.ts";
import { whyUnsendable } from "../inline/request.ts";
import { fromExpression, literalOf, merged, Names, type Pieces } from "../inline/text.ts";
import { checksFor } from "./checks.ts";
import { cookiesIn, isDistinctive, type Reading, readResponse } from "./given.ts";
import { type Exchange, readRecording, valueOf } from "./recording.ts";
import { type StepDraft, type Wire, Wiring } from "./wiring.ts";

export interface HarOptions {
  server?: string;
  /** An OpenAPI file to match the requests to. */
  oas?: string;
}

/** The pieces of a value that are wired on their own, as the token of `Bearer abc` is. */
const PIECE = /([\w.~+=-]{6,})/;

/** Cookies that only trackers read. */
const TRACKING = /^(?:_ga|_gid|_gat|_gcl|_fb|_hj|_pk_|__utm|ajs_|amplitude|mp_)/;

/** Every value of every request, and its pieces. */
function valuesUsed(exchanges: readonly Exchange[]): Set<string> {
  const used = new Set<string>();
  const note: Fill = (spot, written) => {
    const value = decoderFor(spot)(written);
    for (const piece of [value, withoutScheme(value).rest, ...value.split(PIECE).filter(isDistinctive)]) {
      used.add(piece);
    }
    return [];
  };
  for (const { request } of exchanges) inlineRequest(request, note);
  used.delete("");
  return used;
}

class PlanWriter {
  readonly gaps: string[] = [];
  readonly warnings: string[] = [];
  #steps = new Map<StepDraft, Record<string, unknown>>();
  #ids = new Names();
  #sent = new Map<string, string>();
  /** The cookies that the run's own jar will hold. */
  #jar = new Set<string>();

  readonly wiring = new Wiring();

  constructor(readonly credentials: Credentials) {}

  get usesCookies(): boolean {
    return this.#jar.size > 0;
  }

  add(exchange: Exchange, { given, outline }: Reading, operationId: string | undefined): void {
    const request = { ...exchange.request, headers: exchange.request.headers.flatMap((one) => this.#withoutJar(one)) };
    const obstacle = whyUnsendable(request);
    if (obstacle) request.body = undefined;
    const wires: Wire[] = [];
    const written = inlineRequest(request, (spot, value) => this.#fill(spot, value, wires));
    const nouns = request.path.split("?")[0].split("/").filter((segment) => /^[a-z_-]{1,20}$/i.test(segment)).slice(-2);
    const id = this.#ids.claim(operationId ?? [request.method.toLowerCase(), ...nouns].join(" "), "step");
    const step: StepDraft = { id, exchange, saved: new Map(), savedNames: new Names() };
    const todo = obstacle ?? exchange.gap;
    if (todo) this.gaps.push(`${id}: ${todo}`);
    if (request.method === "DELETE" && exchange.status < 400) this.#pair(step, written, wires);
    this.#steps.set(step, {
      request: written,
      check: oneOrMore(checksFor(exchange.status, outline, this.#sent)),
      todo,
    });
    for (const { value } of exchange.headers.filter(({ name }) => /^set-cookie$/i.test(name))) {
      for (const { name } of cookiesIn(value)) this.#jar.add(name);
    }
    this.wiring.addResponse(step, given);
  }

  steps(): object[] {
    return [...this.#steps].map(([{ id, saved }, { request, check, cleanup, todo }]) => {
      const save = unlessEmpty([...saved].map(([expression, name]) => [name, expression] as const));
      return { id, request, check, save, cleanup, todo };
    });
  }

  #withoutJar(header: Pair): Pair[] {
    if (!/^cookie$/i.test(header.name)) return [header];
    const kept = header.value.split(/; */).filter((cookie) =>
      !this.#jar.has(cookie.split("=")[0]) && !TRACKING.test(cookie)
    );
    return kept.length > 0 ? [{ ...header, value: kept.join("; ") }] : [];
  }

  #fill(spot: Spot, written: string, wires: Wire[]): Pieces {
    const decode = decoderFor(spot);
    const value = decode(written);
    const { scheme, rest } = withoutScheme(value);
    const wired = (piece: string): Pieces | undefined => {
      const wire = this.wiring.sourceOf(spot, piece);
      if (!wire) return undefined;
      wires.push(wire);
      const read = this.wiring.read(wire);
      const needsType = spot.place === "field" && Boolean(spot.isNumber) !== Boolean(wire.isNumber);
      return fromExpression(needsType ? `${spot.isNumber ? "double" : "string"}(${read})` : read);
    };
    const whole = wired(rest);
    let text: Pieces = whole ? [scheme, ...whole] : this.credentials.guarded(spot, [written], decode);
    if (literalOf(text) !== undefined && value === written && !spot.isNumber) {
      text = value.split(PIECE).flatMap((piece) =>
        (isDistinctive(piece) && piece !== value ? wired(piece) : undefined) ?? [piece]
      );
    }
    if (spot.place === "field") this.#noteSent(spot.name, value, merged(text));
    return text;
  }

  #noteSent(name: string, value: string, text: Pieces): void {
    if (literalOf(text) === undefined) this.#sent.delete(name);
    else this.#sent.set(name, value);
  }

  /** A recorded DELETE becomes the cleanup of the step that made its target, so that it runs after a failure too. */
  #pair({ id, exchange }: StepDraft, request: string | object, wires: readonly Wire[]): void {
    const path = exchange.request.path.split("?")[0];
    const earlier = [...this.#steps.keys()];
    const last = percentDecode(path.split("/").findLast(Boolean) ?? "");
    const maker = earlier.findLast((step) => {
      const { method, path: madeAt, body } = step.exchange.request;
      if (!["POST", "PUT"].includes(method) || step.exchange.status >= 400) return false;
      const gaveId = wires.some((wire) => wire.step === step && wire.value === last);
      const gaveName = step.exchange.status === 201 && JSON.stringify(body ?? "").includes(JSON.stringify(last));
      return gaveId || gaveName || (step.exchange.status === 201 && madeAt.split("?")[0] === path);
    });
    const written = maker && this.#steps.get(maker);
    if (!written) {
      this.warnings.push(`${id} deletes something that the recording did not create; check it before you run the plan`);
    } else if (wires.every(({ step }) => earlier.indexOf(step) <= earlier.indexOf(maker))) {
      written.cleanup ??= typeof request === "string" ? request : { request };
    }
  }
}

async function matcherFor(oas: string | undefined): Promise<(request: PlainRequest) => Operation | undefined> {
  if (!oas) return () => undefined;
  const { loadSpec } = await import("../../contract/openapi/mod.ts");
  const { operationFor } = await import("../../contract/openapi/matching.ts");
  const { operations } = loadSpec(oas);
  return ({ method, path }) => operationFor({ method, url: path }, operations);
}

export async function draftFromHar(path: string, { server, oas }: HarOptions): Promise<ProjectDraft> {
  const { origin, exchanges, leftOut } = readRecording(path, server);
  const operationOf = await matcherFor(oas);
  const used = valuesUsed(exchanges);
  const readings = exchanges.map((exchange) => readResponse(exchange, (value) => used.has(value)));
  const credentials = new Credentials();
  const write = (): PlanWriter => {
    const writer = new PlanWriter(credentials);
    for (const [index, exchange] of exchanges.entries()) {
      writer.add(exchange, readings[index], operationOf(exchange.request)?.id);
    }
    return writer;
  };
  // A credential may stand under a harmless name before it is met under its own, so the first writing only finds them.
  write();
  const writer = write();
  const name = basename(path).replace(/\.[^.]*$/, "").replace(/[^\w.-]+/g, "-").replace(/^\W+/, "") || "recording";
  const notes = [...leftOut].map(([reason, count]) => `Left out: ${count} × ${reason}`);
  if (oas) {
    const matched = exchanges.filter(({ request }) => operationOf(request)).length;
    notes.push(`Matched ${matched} of ${counted(exchanges.length, "request")} to operations`);
  }
  const isStripped = exchanges.every(({ headers, request }) =>
    !valueOf(headers, "set-cookie") && !valueOf(request.headers, "cookie") && !valueOf(request.headers, "authorization")
  );
  if (isStripped) {
    notes.push(
      "It holds no cookie and no Authorization header. If the API needs them, save it with its sensitive data",
    );
  }
  return inlineDraft({
    title: name,
    contract: oas ? { key: "oas", path: oas } : undefined,
    plans: new Map([[`plans/${name}.yaml`, { steps: writer.steps() }]]),
    environments: {
      default: { apiBaseUrl: movedTo(server, origin), settings: { cookies: writer.usesCookies || isStripped } },
    },
    credentials,
    warnings: writer.warnings,
    gaps: writer.gaps,
    notes,
  });
}
