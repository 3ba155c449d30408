import { suggestion } from "../../../lib/core/suggest.ts";
import { type Audited, REPORT_PROTOCOL } from "../../../lib/suites/acl/advice/audit.ts";
import { readAuditConfig } from "../../../lib/suites/acl/advice/config.ts";
import { sendRequest } from "../../../lib/suites/acl/agent/door.ts";
import {
  DESIGN_AUDIT,
  type DesignFinding,
  type Dimension,
  DIMENSIONS,
} from "../../../lib/suites/acl/provider/vision.ts";
import { defineCommand, flag, usageProblem } from "../../frame/command.ts";
import { ADVICE_FLAGS, configFrom, showAdvice } from "./advice.ts";
import { needed } from "./frame.ts";

const BY_NAME = new Map(DIMENSIONS.map((dimension) => [dimension.replaceAll("_", "-"), dimension]));

function dimensionsNamed(names: readonly string[]): Dimension[] {
  if (new Set(names).size < names.length) throw usageProblem("--dimension names one twice");
  if (names.length === 0) return [...DIMENSIONS];
  return names.map((name) => {
    const dimension = BY_NAME.get(name);
    if (!dimension) throw usageProblem(`unknown dimension "${name}"${suggestion(name, BY_NAME.keys(), "valid")}`);
    return dimension;
  });
}

function linesOf({ priority, dimension, target, summary, recommendation }: DesignFinding): string[] {
  const place = target.kind === "node" ? `node ${target.node_id}` : target.kind;
  return [`- ${priority}, ${dimension.replaceAll("_", " ")}, ${place}: ${summary}`, `  ${recommendation}`];
}

export default defineCommand({
  details: "It only advises, and needs a kit in the page. Findings do not change the exit code.",
  flags: {
    ...ADVICE_FLAGS,
    dimension: flag.commaList("NAME", `what to judge (default: all): ${[...BY_NAME.keys()].join(", ")}`),
  },

  async run({ flags }) {
    const config = configFrom(flags.config, readAuditConfig);
    const observation = needed(flags.observation, "observation");
    const dimensions = dimensionsNamed(flags.dimension);
    const reply = await sendRequest(".", needed(flags.session, "session"), {
      kind: "audit",
      observation,
      dimensions,
      config,
    });
    const audited = reply.output?.data as Audited | undefined;
    const more = { report_protocol: REPORT_PROTOCOL, projected_to_review: audited?.projected_to_review ?? false };
    const lines = audited?.report.findings.flatMap(linesOf) ?? [];
    return showAdvice(reply, DESIGN_AUDIT, { json: flags.json, observation, lines, more });
  },
});
