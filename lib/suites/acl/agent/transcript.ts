/** What an agent did, kept so that it can be written as a suite. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf, writeAtomically } from "../../../core/files.ts";
import { displayPath } from "../../../core/path.ts";
import { passwordIn, REDACTED, type Secrets } from "../../../core/secrets.ts";
import { type Action, urlOf } from "../suite/action.ts";
import { stepBlock } from "../suite/write.ts";
import { blockText } from "../syntax/write.ts";

export function refuseExisting(path: string): void {
  if (kindOf(path)) {
    throw problem("file-exists", `${displayPath(path)} already exists`, { advice: "save under another name" });
  }
}

/** `actions` have stable targets. A password becomes `{{env.AAT_PASSWORD}}`. Gives the variables to set. */
export function saveSuite(
  path: string,
  name: string,
  goal: string,
  actions: readonly Action[],
  secrets: Secrets,
): string[] {
  const variables = new Map<string, string>();
  const placeholder = (secret: string): string => {
    const variable = variables.get(secret) ?? `AAT_PASSWORD${variables.size > 0 ? `_${variables.size + 1}` : ""}`;
    variables.set(secret, variable);
    return `{{env.${variable}}}`;
  };
  const withoutSecret = (action: Action): Action => {
    if ("value" in action && secrets.hide(action.value) !== action.value) {
      return { ...action, value: placeholder(action.value) };
    }
    const written = urlOf(action);
    if (written === undefined) return action;
    const url = secrets.hide(written).replace(`:${REDACTED}@`, () => `:${placeholder(passwordIn(written) ?? "")}@`);
    return ("operation" in action
      ? { ...action, operation: { ...action.operation, url } }
      : { ...action, url }) as Action;
  };
  const steps = actions.map((action, at) => {
    const block = stepBlock("", withoutSecret(action));
    return { ...block, label: `${block.name}-${at + 1}` };
  });
  const scenario = {
    name: "scenario",
    label: name,
    attributes: { name: secrets.hide(goal), surface: "web" },
    blocks: steps,
  };
  writeAtomically(path, blockText({ name: "suite", label: name, attributes: { version: 1 }, blocks: [scenario] }));
  return [...variables.values()];
}
