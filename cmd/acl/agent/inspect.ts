import { DETAILS, inspectionOf, type InspectOptions } from "../../../lib/suites/acl/context/inspection.ts";
import { LONGEST_WAIT_MS, MOST_NODES } from "../../../lib/suites/acl/context/inspection.ts";
import { defineCommand, flag, usageProblem } from "../../frame/command.ts";
import { bounded } from "../options.ts";
import { ask, SESSION_FLAGS } from "./frame.ts";

function regionOf(text: string): InspectOptions["region"] {
  if (!/^(?:viewport|document)(?:,-?\d+){2}(?:,[1-9]\d*){2}$/.test(text)) {
    throw usageProblem(`--region must be viewport or document, then x,y,width,height in whole pixels, not "${text}"`);
  }
  const [space, ...lengths] = text.split(",");
  const [x, y, width, height] = lengths.map(Number);
  return { space: space === "viewport" ? "viewport" : "document", x, y, width, height };
}

export default defineCommand({
  details: "It counts as an observation, and its nodes have refs such as @c3.",
  flags: {
    ...SESSION_FLAGS,
    "detail": flag.choice(DETAILS, "forensic lists every element, with its styles", "scoped"),
    "node": flag.text("ID", "only this node and what is in it, by its id or its ref"),
    "component": flag.text("ID", "only this component"),
    "region": flag.text("SPACE,X,Y,W,H", "only what overlaps this part of the viewport or the document"),
    "cursor": flag.text("TEXT", "go on where the same request was cut"),
    "limit": bounded("nodes in one reply", 1, MOST_NODES, 100),
    "since-revision": flag.integer("the revision that a diff starts from", 1),
    "wait-timeout-ms": bounded("how long a diff waits for a change", 0, LONGEST_WAIT_MS, 0),
  },

  run({ flags }) {
    const inspection = inspectionOf({
      ...flags,
      region: flags.region === undefined ? undefined : regionOf(flags.region),
      sinceRevision: flags["since-revision"],
      waitMs: flags["wait-timeout-ms"],
    });
    return ask(flags, { kind: "inspect", inspection });
  },
});
