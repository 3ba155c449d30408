/** What an agent did, kept so that it can be written as a suite. */
import { passwordIn, REDACTED, type Secrets } from "../../../core/secrets.ts";
import { type Action, urlOf } from "../suite/action.ts";
import { stepBlock } from "../suite/write.ts";
import { blockText } from "../syntax/write.ts";

/** `actions` have stable targets. A password becomes `{{env.AAT_PASSWORD}}`; `variables` are those to set. */
export function suiteOf(
  name: string,
  goal: string,
  actions: readonly Action[],
  secrets: Secrets,
): { text: string; variables: string[] } {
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
    const password = passwordIn(written);
    const hidden = secrets.hide(written);
    const url = password ? hidden.replace(`:${REDACTED}@`, () => `:${placeholder(password)}@`) : hidden;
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
  const text = blockText({ name: "suite", label: name, attributes: { version: 1 }, blocks: [scenario] });
  return { text, variables: [...variables.values()] };
}
