import { shellQuote } from "../../lib/core/text.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { SHOP_PROJECT } from "../../lib/sandbox/project.ts";
import { writeProject } from "../../lib/author/draft/write.ts";
import { defineCommand, flag } from "../frame/command.ts";

export default defineCommand({
  args: [{ name: "dir", doc: "the folder to write the project to" }],
  flags: {
    example: flag.choice(["shop", "grpc-payments"], "which plan to suggest; one project holds both", "shop"),
    force: flag.boolean("overwrite files that exist"),
  },
  run({ args: [folder], flags }) {
    writeProject(folder, SHOP_PROJECT, { force: flags.force });
    stdout.line(
      stdout.paint(`Wrote the shop's project to ${folder}. Next:`),
      stdout.paint(`  cd ${shellQuote(folder)}`),
      "  aat sandbox serve --quiet &",
      `  aat run plan ${flags.example === "shop" ? "checkout" : "grpc-payment"}`,
    );
    return 0;
  },
});
