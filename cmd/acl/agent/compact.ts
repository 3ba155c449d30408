/** The short forms of common actions, such as `agent click @e3`. */
import type { Action } from "../../../lib/suites/acl/suite/action.ts";
import { admitted, compactTarget } from "../../../lib/suites/acl/suite/write.ts";
import { type Argument, type Command, defineCommand, flag, type Flags, usageProblem } from "../../frame/command.ts";
import type { CompactName } from "./names.ts";
import { ACTION_FLAGS, ask } from "./frame.ts";

interface Form {
  /** Each is named for the key that it fills. */
  args: Argument[];
  flags?: Flags;
  /** The keys that the flags fill. */
  more?(flags: Record<string, unknown>): object;
}

const target = { name: "target", doc: "a ref such as @e3, or a CSS selector" };
const value = { name: "value", doc: "the text" };
const pointing: Form = { args: [target] };

const FORMS: Record<CompactName, Form> = {
  "click": pointing,
  "hover": pointing,
  "focus": pointing,
  "double-click": pointing,
  "context-click": pointing,
  "check": pointing,
  "uncheck": pointing,
  "fill": { args: [target, value] },
  "type": { args: [target, value] },
  "insert-text": { args: [value] },
  "select": { args: [target, { name: "values", doc: "the values or labels of the options", variadic: true }] },
  "drag": { args: [{ ...target, name: "source" }, target] },
  "press": { args: [{ name: "key", doc: "such as Enter or Control+a" }] },
  "screenshot": { args: [{ name: "path", doc: "a path inside the session's artifacts folder" }] },
  "viewport": {
    args: ["width", "height"].map((name) => ({ name, doc: "in CSS pixels" })),
    flags: { scale: flag.integer("device pixels for each CSS pixel", 1) },
    more: ({ scale }) => ({ scale }),
  },
  "wheel": {
    args: [{ name: "delta_y", doc: "pixels down, or up if negative" }],
    flags: {
      "delta-x": flag.integer("pixels to the right", -(2 ** 31), 0),
      "target": flag.text("TARGET", target.doc),
      "modifier": flag.list("KEY", "hold alt, control, meta or shift"),
    },
    more: (flags) => ({
      delta_x: flags["delta-x"],
      modifiers: flags.modifier,
      target: flags.target && compactTarget(flags.target as string),
    }),
  },
};

function read({ name, variadic }: Argument, [word, ...rest]: string[]): unknown {
  if (variadic) return [word, ...rest];
  if (name === "target" || name === "source") return compactTarget(word);
  if (!/^(?:width|height|delta_y)$/.test(name)) return word;
  if (/^-?\d+$/.test(word)) return Number(word);
  throw usageProblem(`<${name}> must be a whole number, not "${word}"`);
}

export function compact(command: CompactName): Command {
  const form = FORMS[command];
  return defineCommand({
    args: form.args,
    flags: { ...ACTION_FLAGS, ...form.flags },
    run({ args, flags }) {
      const fields = Object.fromEntries(
        form.args.map((argument, at) => [argument.name, read(argument, args.slice(at))]),
      );
      const action = admitted({ type: command.replace("-", "_"), ...fields, ...form.more?.(flags) } as Action);
      return ask(flags, { kind: "act", action, observation: flags.observation, command });
    },
  });
}
