/** Turns an action back into the step that a suite would hold, and reads an action given as JSON. */
import { problem } from "../../../core/diagnostic.ts";
import { decode } from "../../../core/shape/mod.ts";
import { Attributes } from "../syntax/attributes.ts";
import { parseAcl } from "../syntax/parse.ts";
import { blockText, type Written, type WrittenAttributes, type WrittenBlock } from "../syntax/write.ts";
import { ACTION, type Action, type Expectation, type SurfaceName, type Target } from "./action.ts";
import { conditionName } from "./expectation.ts";
import { readInstruction } from "./step.ts";
import { targetCall } from "./target.ts";

/** `@e3` and `@c3` are refs; anything else is CSS. */
export function compactTarget(text: string): Target {
  return /^@[ecu]\d+$/.test(text) ? { type: "ref", value: text } : { type: "css", selector: text };
}

/** A frame's selector may be a ref, which is a target like any other. */
export function withPlainTargets(action: Action): Action {
  if (action.type !== "frame" || action.target.type !== "selector") return action;
  return { type: "frame", target: { type: "element", value: compactTarget(action.target.value) } };
}

function expectationFields(expectation: Expectation): object {
  const { type, value } = expectation;
  const name = conditionName(expectation);
  if (typeof value === "string" || "type" in value) return { [name]: value };
  if (type === "state") return { [name]: value.target };
  const { target } = value;
  if (type === "layout") {
    return { target, relative_to: value.relative_to, layout: value.relation, tolerance_px: value.tolerance_px };
  }
  if (type === "viewport_coverage") return { target, [name]: value.percent };
  if (type === "visible_count") return { target, [name]: value.count };
  return { target, [name]: "values" in value ? value.values : value.value };
}

function fieldsOf(action: Action): object {
  if (action.type === "assert") return expectationFields(action.expectation);
  if (action.type === "wait") return { [action.condition.type]: action.condition.value };
  if (action.type === "network_route") {
    const { pattern, route } = action;
    return route.type === "abort" ? { pattern, abort: true } : { pattern, body: route.value };
  }
  if (action.type === "frame") {
    const { target } = action;
    if (target.type === "main") return { target: { call: "main", items: [] } };
    return { target: target.type === "selector" ? compactTarget(target.value) : target.value };
  }
  const { type, ...fields } = "operation" in action ? action.operation : action;
  return "operation" in action ? { operation: type, ...fields } : fields;
}

export function stepBlock(id: string, action: Action): WrittenBlock {
  const attributes: WrittenAttributes = {};
  for (const [key, value] of Object.entries(fieldsOf(action))) {
    attributes[key] = typeof value === "object" && "type" in value ? targetCall(value) : value as Written;
  }
  return { name: action.type === "assert" ? "expect" : action.type, label: id, attributes };
}

/** Holds an action to the rules of a suite, such as its ranges, by reading it as a step. */
export function admitted(action: Action, surface: SurfaceName = "web"): Action {
  const [block] = parseAcl({ path: "<action>", text: blockText(stepBlock("action", action)) }).blocks;
  return readInstruction(new Attributes(block, "action"), surface).action;
}

export function actionFromJson(text: string, surface: SurfaceName = "web"): Action {
  const action = decode(ACTION, { path: "<action>", text });
  if (action.type === "verify_contract") {
    throw problem("test.session.action_denied", "only a suite verifies a contract");
  }
  return admitted(action, surface);
}
