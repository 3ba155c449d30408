/** The `aat acl` commands, which are A3S Test's. */
import type { MoveName } from "../../lib/suites/acl/ledger/moves.ts";
import type { Command, Entry } from "../frame/command.ts";
import { COMPACT, type CompactName } from "./agent/names.ts";
import { DISTRIBUTED, WORKER } from "./distributed/table.ts";

/** A command that one file makes for several rows. */
function made<M>(load: () => Promise<M>, make: (module: M) => Command): Entry["load"] {
  return async () => ({ default: make(await load()) });
}

function agent(summary: string, name: keyof typeof import("./agent/loop.ts")): Entry {
  return { summary, load: made(() => import("./agent/loop.ts"), (module) => module[name]) };
}

const start: Entry = { summary: "Open a page in a browser that stays open", load: () => import("./agent/start.ts") };
const observe = agent("Show the page's accessibility tree, with refs to act on", "observe");

function repairMove(summary: string, name: MoveName): Entry {
  return { summary, load: made(() => import("./agent/repair.ts"), (module) => module.move(name)) };
}

const REPAIRS: Record<string, Entry> = {
  "repair-inbox": {
    summary: "List the repairs that are not finished",
    load: made(() => import("./agent/repair_read.ts"), (module) => module.inbox),
  },
  "repair-inspect": {
    summary: "Show one repair, and its next step",
    load: made(() => import("./agent/repair_read.ts"), (module) => module.inspect),
  },
  "repair-watch": {
    summary: "Wait for findings from the page's review overlay",
    load: () => import("./agent/repair_watch.ts"),
  },
  "repair-claim": repairMove("Take a queued finding, under a lease", "claim"),
  "repair-progress": repairMove("Say that editing starts", "progress"),
  "repair-reply": repairMove("Ask the person a question", "reply"),
  "repair-complete": repairMove("Report the files that were changed", "complete"),
  "repair-verify": {
    summary: "Prove a repair, for a person to review",
    load: () => import("./agent/repair_verify.ts"),
  },
  "repair-fail": repairMove("Give a finding up", "fail"),
  "repair-cancel": repairMove("Close a finding that needs no repair", "cancel"),
};

const AGENT: Record<string, Entry> = {
  start,
  observe,
  act: agent("Carry out an action given as JSON", "act"),
  ...Object.fromEntries(
    Object.entries(COMPACT).map(([name, summary]) => {
      return [name, {
        summary,
        load: made(() => import("./agent/compact.ts"), (module) => module.compact(name as CompactName)),
      }];
    }),
  ),
  finish: agent("Close the browser and write the report", "finish"),
  abort: agent("Close the browser with no verdict", "abort"),
  show: agent("Show a session", "show"),
  list: agent("List the sessions of this folder", "list"),
  schema: agent("Print the JSON Schema of an action", "schema"),
  open: { ...start, summary: "The same as start" },
  snapshot: { ...observe, summary: "The same as observe" },
  host: { summary: "Hold the browser of a session, for start", load: () => import("./agent/host.ts"), hidden: true },
  inspect: {
    summary: "Show what the page's kit tells of it, with refs to act on",
    load: () => import("./agent/inspect.ts"),
  },
  ground: { summary: "Ask a provider where something is on the page", load: () => import("./agent/ground.ts") },
  audit: { summary: "Ask a provider for advice on the page's design", load: () => import("./agent/audit.ts") },
  run: { summary: "Let a model pursue a goal, then verify the page", load: () => import("./agent/run.ts") },
  ...REPAIRS,
};

const CONTRACT: Record<string, Entry> = {
  generate: { summary: "Ask a provider for a draft", load: () => import("./contract/generate.ts") },
  review: { summary: "Make a contract of the approved parts of a draft", load: () => import("./contract/review.ts") },
};

const PROVIDER: Record<string, Entry> = {
  schema: { summary: "Print the JSON Schemas of one kind of provider", load: () => import("./provider.ts") },
};

export const ACL: Entry = {
  summary: "Run ACL suites in a real browser, terminal or desktop application",
  commands: {
    run: { summary: "Run a suite", load: () => import("./run.ts") },
    check: { summary: "Check a suite without starting anything", load: () => import("./check.ts") },
    capabilities: { summary: "Show what suites can use on this machine", load: () => import("./capabilities.ts") },
    agent: { summary: "Drive a browser one command at a time", commands: AGENT },
    mcp: { summary: "Serve the agent loop as MCP tools, on standard input and output", load: () => import("./mcp.ts") },
    "gui-certification": {
      summary: "List the desktops that can be driven",
      load: () => import("./gui/certification.ts"),
    },
    "gui-certify": {
      summary: "Try whether a desktop application can be driven",
      load: () => import("./gui/certify.ts"),
    },
    init: { summary: "Write a project profile from package.json", load: () => import("./init.ts") },
    doctor: { summary: "Check the project profile against this machine", load: () => import("./doctor.ts") },
    dev: { summary: "Start or reuse the dev server, and open a session on it", load: () => import("./dev.ts") },
    contract: { summary: "Make a surface contract from a PRD or a design", commands: CONTRACT },
    provider: { summary: "Describe the protocols of model providers", commands: PROVIDER },
    worker: WORKER,
    distributed: DISTRIBUTED,
  },
};
