import { type Drafted, draftRecipe } from "../lib/assist/draft/mod.ts";
import { newTrace, writeTrace } from "../lib/assist/draft/trace.ts";
import { Model } from "../lib/assist/model/client.ts";
import { requireModel } from "../lib/assist/model/settings.ts";
import { Problem, problem } from "../lib/core/diagnostic.ts";
import { kindOf, readSource, scratchFolder, writeAtomically, YAML_NAME } from "../lib/core/files.ts";
import { basename, displayPath, join, resolve } from "../lib/core/path.ts";
import { counted } from "../lib/core/text.ts";
import { columns, stderr, stdout } from "../lib/report/terminal/screen.ts";
import { planYaml } from "../lib/suites/graph/compose/write.ts";
import { archiveFolder, traceFolder } from "../lib/suites/graph/project/manifest.ts";
import type { Workspace } from "../lib/suites/graph/workspace.ts";
import { defineCommand, flag, usageProblem } from "./frame/command.ts";
import { showProblem } from "./frame/dispatch.ts";
import { Running, RUNNING_FLAGS } from "./frame/running.ts";
import { openWorkspace, WORKSPACE_FLAGS } from "./run/workspace.ts";

/** A line of standard input, or `undefined` at its end. */
function ask(question: string): string | undefined {
  stdout.write(question);
  const byte = new Uint8Array(1);
  const bytes = [] as number[];
  let read;
  while ((read = Deno.stdin.readSync(byte)) && byte[0] !== 10) bytes.push(byte[0]);
  if (!read || !Deno.stdin.isTerminal()) stdout.line("");
  return read || bytes.length > 0 ? new TextDecoder().decode(Uint8Array.from(bytes)).trim().toLowerCase() : undefined;
}

function show({ yaml, plan }: Drafted, { target: { environment } }: Workspace): void {
  const steps = [...plan.steps, ...plan.verification];
  const rows = steps.map(({ id, node, description = "" }, index) => [
    `${index + 1}.`,
    stdout.paint(id),
    stdout.paint(node.name, "dim"),
    stdout.paint(description, "dim"),
  ]);
  const heading = stdout.paint(
    `${counted(steps.length, "step")}, against the environment ${environment.name}:`,
    "bold",
  );
  stdout.line(stdout.paint(yaml.trimEnd()), "", heading, ...columns(rows, "  "), "");
}

function savePath(name: string, { project }: Workspace): string {
  const file = YAML_NAME.test(name) ? name : `${name}.yaml`;
  const path = /[\\/]/.test(name) ? resolve(file) : resolve(project.manifest?.plans?.[0] ?? ".", file);
  if (!kindOf(path)) return path;
  throw problem("file-exists", `${displayPath(path)} already exists`, { advice: "choose another name for --save" });
}

/** Lets the user edit the draft until it loads. Gives nothing if their input ends. */
function adjusted({ yaml, plan: { name } }: Drafted, workspace: Workspace): Drafted | undefined {
  const path = join(scratchFolder(), `${name}.yaml`);
  writeAtomically(path, yaml);
  while (ask(`Edit ${path}, then press Enter: `) !== undefined) {
    try {
      const source = readSource(path);
      return { yaml: source.text, plan: workspace.planFrom(name, source) };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      showProblem(thrown);
    }
  }
}

export default defineCommand({
  details: "A model picks among the graph's workflows and fills their inputs; aat composes and checks the recipe, " +
    "and asks before it runs. The exit code is the run's, or 0 if you decline.",
  args: [{ name: "text", doc: "what to test, in words" }],
  flags: {
    yes: { ...flag.boolean("run the plan without asking"), short: "y" },
    save: flag.text("NAME", "write the recipe to this file; a bare name goes in the plans folder"),
    "save-full": flag.boolean("with --save, write the composed plan instead"),
    trace: flag.boolean("keep every question and answer, for aat web"),
    "trace-dir": flag.text("DIR", "where traces go (default: the manifest's traces, else traces beside it)"),
    ...WORKSPACE_FLAGS,
    ...RUNNING_FLAGS,
  },

  async run({ args: [text], flags, interrupt }) {
    if (!text.trim()) throw usageProblem('say what to test, as in: aat prompt "buy one product"');
    if (flags["save-full"] && !flags.save) throw usageProblem("--save-full needs --save NAME");
    const workspace = openWorkspace(flags);
    const { manifest } = workspace.project;
    const path = flags.save && savePath(flags.save, workspace);
    const model = new Model(requireModel(workspace.target.environment.llm));
    const trace = newTrace(model.settings);
    const name = path ? basename(path).replace(YAML_NAME, "") : undefined;
    const progress = (purpose: string) => stderr.line(stderr.paint(`Asking ${trace.model}: ${purpose}`, "dim"));
    let draft: Drafted | undefined = await draftRecipe(workspace, text, { model, name, trace, progress }).finally(
      () => {
        if (!flags.trace && !flags["trace-dir"]) return;
        const folder = resolve(flags["trace-dir"] ?? traceFolder(manifest));
        stderr.line(stderr.paint(`Trace: ${displayPath(writeTrace(folder, trace))}`));
      },
    );
    while (draft) {
      show(draft, workspace);
      if (path) {
        const { loaded, layers } = draft.plan;
        writeAtomically(path, flags["save-full"] ? planYaml(loaded) : draft.yaml);
        const note = flags["save-full"] && layers.length > 0 ? ` (run it with --layer ${layers.join(",")})` : "";
        stdout.line(stdout.paint(`Saved: ${displayPath(path)}${note}`));
      }
      const answer = flags.yes ? "y" : ask("Execute this plan? [Y/n/a(djust)] ");
      if (answer === "" || answer === "y" || answer === "yes") break;
      draft = answer === "a" || answer === "adjust" ? adjusted(draft, workspace) : undefined;
    }
    if (!draft) {
      stdout.line("Aborted: nothing was run.");
      return 0;
    }
    const archives = archiveFolder(flags.output, () => manifest);
    const running = new Running({ flags, signal: interrupt(), screen: stdout });
    const { report } = await workspace.run(
      draft.plan,
      (previous) => running.newRun({ archives, id: previous?.id, seed: flags.seed }),
    );
    return await running.finish(report);
  },
});
