/** How values passed from step to step: as the run recorded it, or else by seeing an output turn up in a request. */
import { isNumber } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import type { StepRecord } from "../../../run/record.ts";

export interface Edge {
  from: string;
  output: string;
  to: string;
  input?: string;
  /** Told by its value alone. */
  inferred?: boolean;
}

/** A shorter value, such as `1` or `ok`, turns up by chance. */
const SHORTEST = 4;
const LONGEST = 200;
const LONGEST_SEARCHED = 65_536;

function textOf(value: unknown): string | undefined {
  const text = typeof value === "string" || isNumber(value) ? String(value) : "";
  return text.length >= SHORTEST && text.length <= LONGEST && !text.includes(REDACTED) ? text : undefined;
}

/** What a step sent that may have come from another, each with the input's name where there is one. */
function candidates({ inputs, resolutions, request }: StepRecord): [input: string | undefined, value: unknown][] {
  if (resolutions) {
    return resolutions.filter((one) => one.expression && !one.fromStep).map((one) => [one.inputName, one.finalValue]);
  }
  if (inputs) return Object.entries(inputs);
  const body = request?.body && request.body.size <= LONGEST_SEARCHED ? request.body.text : "";
  const words = `${request?.url.replace(/^\w+:\/\/[^/]*/, "") ?? ""} ${body}`.match(/[\w.@-]+/g);
  return [...new Set(words)].map((word) => [undefined, word]);
}

export class FlowTracer {
  readonly edges: Edge[] = [];
  /** By value, the step that first gave it. */
  #origins = new Map<string, { from: string; output: string }>();

  add(step: StepRecord): void {
    const to = step.stepId;
    for (const { fromStep: from, fromOutput, fromInput, inputName: input } of step.resolutions ?? []) {
      if (from && from !== to) this.edges.push({ from, output: fromOutput ?? fromInput ?? input, to, input });
    }
    for (const [input, value] of candidates(step)) {
      const origin = this.#origins.get(textOf(value) ?? "");
      if (origin) this.edges.push({ ...origin, to, input, inferred: step.cleanupFor ? undefined : true });
    }
    for (const [output, value] of Object.entries(step.outputs ?? {})) {
      const text = textOf(value);
      if (text && !this.#origins.has(text)) this.#origins.set(text, { from: to, output });
    }
  }
}
