import { readGroundingConfig } from "../../../lib/suites/acl/advice/config.ts";
import type { Grounding } from "../../../lib/suites/acl/advice/ground.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import { fitsIn } from "../../../lib/suites/acl/provider/answer.ts";
import { FALLBACK_REASONS, GROUNDING, type Trigger } from "../../../lib/suites/acl/provider/vision.ts";
import { targetText } from "../../../lib/suites/acl/suite/target.ts";
import { defineCommand, flag, usageProblem } from "../../frame/command.ts";
import { ADVICE_FLAGS, configFrom, showAdvice } from "./advice.ts";
import { needed } from "./frame.ts";

const REASONS = new Map(FALLBACK_REASONS.map((reason) => [reason.replaceAll("_", "-"), reason]));

function linesOf(result: Grounding): string[] {
  const found = result.resolution === "semantic"
    ? [...result.matches, ...result.image_bound_candidates]
    : result.candidates;
  return found.map((one) => {
    const { viewport_point: { x, y }, confidence, label } = one;
    const element = "target" in one
      ? [one.reference, targetText(one.target)].filter(Boolean).join(" ")
      : "no single element";
    return `- ${element} at (${Math.round(x)}, ${Math.round(y)}), confidence ${confidence}${
      label ? `: ${JSON.stringify(label)}` : ""
    }`;
  });
}

export default defineCommand({
  details: "It only advises: nothing is clicked, and the observation stays good.",
  args: [{ name: "query", doc: "what to look for, in words" }],
  flags: {
    ...ADVICE_FLAGS,
    reason: flag.choice(["explicit", ...REASONS.keys()], "why a provider is needed", "explicit"),
  },

  async run({ args: [query], flags }) {
    const config = configFrom(flags.config, readGroundingConfig);
    if (!fitsIn(query, config.max_query_bytes)) {
      throw usageProblem(`the query is blank, or over max_query_bytes (${config.max_query_bytes})`);
    }
    const observation = needed(flags.observation, "observation");
    const reason = REASONS.get(flags.reason);
    const trigger: Trigger = reason ? { kind: "semantic_fallback", reason } : { kind: "explicit_request" };
    const reply = await sendRequest(".", needed(flags.session, "session"), {
      kind: "ground",
      observation,
      query,
      trigger,
      config,
    });
    const found = reply.output?.data as { result: Grounding } | undefined;
    return showAdvice(reply, GROUNDING, { json: flags.json, observation, lines: found ? linesOf(found.result) : [] });
  },
});
