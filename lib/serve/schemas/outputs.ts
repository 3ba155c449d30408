/** The JSON Schema of every command's `--json` output, by the command's words. A test holds each to real output. */
import type { JsonObject } from "../../core/json.ts";
import {
  anyOf,
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  object,
  objectOf,
  string,
} from "../../core/shape/mod.ts";
import { SCHEMAS } from "../../suites/arazzo/record/schemas.ts";
import { ACL_OUTPUTS } from "./acl.ts";
import { notice, texts } from "./parts.ts";
import { RUN_OUTPUTS } from "./runs.ts";
import { TRIAGE_AND_SPECTEST_OUTPUTS } from "./triage.ts";

const validation = object({
  valid: boolean,
  sections: listOf(
    object({
      "name detail?": string,
      status: exactly("ok", "warn", "failed"),
      diagnostics: listOf(notice),
      "notes?": texts,
    }),
  ),
  "error?": string,
  "diagnostics?": listOf(notice),
});

const arazzoError = object({ kind: exactly("error"), "error code": string });

const SHAPES: Keys = {
  "validate": validation,
  "validate graph": validation,
  "validate plan": validation,
  "validate workflow": validation,
  "plan list": listOf(
    object({ "name path summary? error?": string, "kind?": exactly("plan", "recipe"), "steps?": integer }),
  ),
  "env list": listOf(object({ "name base_url? error?": string })),
  "sandbox serve": object({ "shop_url payments_url grpc_url?": string }),
  ...RUN_OUTPUTS,
  "arazzo generate": arazzoError,
  "arazzo serve": arazzoError,
  "arazzo schema": anyOf<unknown>(texts, objectOf(anything)),
  ...ACL_OUTPUTS,
  ...TRIAGE_AND_SPECTEST_OUTPUTS,
};

export const OUTPUTS: Record<string, JsonObject> = Object.fromEntries([
  ...Object.entries(SHAPES).map(([name, shape]) => [name, shape.schema()]),
  ...Object.entries(SCHEMAS).map(([name, schema]) => [`arazzo ${name}`, schema]),
]);
