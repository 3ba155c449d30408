import { writeOutputs } from "../lib/core/output.ts";
import { join } from "../lib/core/path.ts";
import { shellQuote } from "../lib/core/text.ts";
import { prepareFuzzing } from "../lib/explore/fuzz/mod.ts";
import { columns, stdout } from "../lib/report/terminal/screen.ts";
import { startSandbox } from "../lib/sandbox/mod.ts";
import { SHOP_PROJECT } from "../lib/sandbox/project.ts";
import { Workspace } from "../lib/suites/graph/mod.ts";
import { defineCommand } from "./frame/command.ts";
import { showWarnings } from "./frame/dispatch.ts";
import { Running, RUNNING_FLAGS } from "./frame/running.ts";

function whatNext(archive: string): string[] {
  return [
    "",
    "The stock check met a stale read and was retried. Ids passed from step to step, every exchange was checked",
    "against the shop's OpenAPI file, and what the plan created was removed again.",
    "",
    stdout.paint("Try next:", "bold"),
    `  aat run show ${stdout.paint(shellQuote(archive))} --step checkout`,
    ...columns(
      [
        ["aat sandbox init shop", "copy this project, to read it and change it"],
        ["aat init my-api", "start a project of your own"],
        ["aat generate --oas openapi.yaml --project my-api", "or have one written from an OpenAPI file"],
      ].map(([command, why]) => [command, stdout.paint(`# ${why}`, "dim")]),
      "  ",
    ),
  ];
}

export default defineCommand({
  details: "The shop listens on free loopback ports, and its project is written to a temporary folder.",
  args: [{ name: "plan", doc: "one of the shop's plans (default: checkout)", optional: true }],
  flags: RUNNING_FLAGS,
  async run({ args: [name = "checkout"], flags, interrupt }) {
    const folder = Deno.makeTempDirSync({ prefix: "aat-demo-" });
    writeOutputs(folder, SHOP_PROJECT, {});
    await using shop = await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: /grpc/.test(name) ? 0 : false });
    const vars = { shopUrl: shop.shopUrl, paymentsUrl: shop.paymentsUrl, ...shop.grpcUrl && { grpcUrl: shop.grpcUrl } };
    // The shop is in this very process, so a proxy could never reach it.
    for (const key of ["NO_PROXY", "no_proxy"]) Deno.env.set(key, "127.0.0.1");
    const workspace = new Workspace({ manifest: folder, env: "us", vars, autoOverlay: false }, {
      warn: showWarnings,
      prepareFuzzing,
    });
    const plan = workspace.loadPlan(name);
    const running = new Running({ flags, signal: interrupt(), screen: stdout });
    stdout.line(`A small shop is running at ${shop.shopUrl}. This plan tests it: ${stdout.paint(plan.file)}`, "");
    const { report } = await workspace.run(plan, () => running.newRun({ archives: join(folder, "_output/runs") }));
    const { directory, result: { outcome } } = report;
    if (directory && outcome === "passed" && name === "checkout") stdout.line(...whatNext(directory));
    return await running.finish(report);
  },
});
