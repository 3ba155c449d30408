/** The JSON Schema of every command's `--json` output, by the command's words. A test holds each to real output. */
import { anyOf, anything, count, type Fields, flag, list, map, object, text, word } from "../../core/schema.ts";
import { SCHEMAS } from "../../suites/arazzo/record/schemas.ts";
import { ACL_OUTPUTS } from "./acl.ts";
import { notice, texts } from "./parts.ts";
import { RUN_OUTPUTS } from "./runs.ts";
import { TRIAGE_AND_SPECTEST_OUTPUTS } from "./triage.ts";

const validation = object({
  valid: flag,
  sections: list(
    object({ "name detail?": text, status: word("ok", "warn", "failed"), diagnostics: list(notice), "notes?": texts }),
  ),
  "error?": text,
  "diagnostics?": list(notice),
});

const arazzoError = object({ kind: word("error"), "error code": text });

export const OUTPUTS: Fields = {
  "validate": validation,
  "validate graph": validation,
  "validate plan": validation,
  "validate workflow": validation,
  "plan list": list(object({ "name path summary? error?": text, "kind?": word("plan", "recipe"), "steps?": count })),
  "env list": list(object({ "name base_url? error?": text })),
  "sandbox serve": object({ "shop_url payments_url grpc_url?": text }),
  ...RUN_OUTPUTS,
  ...Object.fromEntries(Object.entries(SCHEMAS).map(([name, schema]) => [`arazzo ${name}`, schema])),
  "arazzo generate": arazzoError,
  "arazzo serve": arazzoError,
  "arazzo schema": anyOf(texts, map(anything)),
  ...ACL_OUTPUTS,
  ...TRIAGE_AND_SPECTEST_OUTPUTS,
};
