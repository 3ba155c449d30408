import { configPath, storeConfig, storedSettings } from "../../lib/assist/model/stored.ts";
import { displayPath } from "../../lib/core/path.ts";
import { Secrets } from "../../lib/core/secrets.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";
import { readSecret } from "../frame/secret.ts";

const SETTINGS = ["provider", "endpoint", "model"];

function listing(): string[] {
  const { provider, endpoint = "", model, api_key: key } = storedSettings() ?? {};
  const secrets = new Secrets();
  secrets.addUrl(endpoint);
  const rows = {
    file: displayPath(configPath()),
    provider,
    endpoint: secrets.hide(endpoint),
    model,
    "api-key": key && "(set)",
  };
  return Object.entries(rows).map(([name, value]) => `${`${name}:`.padEnd(10)}${value || "(not set)"}`);
}

export default defineCommand({
  details:
    "The key is read from the terminal with no echo, or from standard input. It is never an argument, and is never printed.",
  args: [
    { name: "action", doc: "init, list or set", choices: ["init", "list", "set"] },
    {
      name: "setting",
      doc: "for set: api-key, or provider, endpoint or model and its value",
      optional: true,
      variadic: true,
    },
  ],
  flags: {
    provider: flag.text("NAME", "for init: gemini, openai or ollama"),
    endpoint: flag.text("URL", "for init: in place of the provider's own"),
    model: flag.text("NAME", "for init: the model"),
  },
  onProblem(problem) {
    showProblem(problem);
    return 1;
  },
  run({ args: [action, name, ...values], flags }) {
    if (action === "init") {
      if (!flags.provider) throw usageProblem("config init needs --provider gemini, openai or ollama");
      const asksForKey = Deno.stdin.isTerminal() && flags.provider !== "ollama";
      storeConfig({ ...flags, api_key: asksForKey ? readSecret("API key: ") : undefined });
    } else if (action === "set" && name === "api-key" && values.length === 0) {
      const key = readSecret("API key: ");
      if (key === "") throw usageProblem("no key was given");
      storeConfig({ api_key: key });
    } else if (action === "set" && SETTINGS.includes(name) && values.length === 1) storeConfig({ [name]: values[0] });
    else if (action !== "list") {
      throw usageProblem("use init, list, set provider|endpoint|model VALUE, or set api-key, which asks for the key");
    }
    stdout.line(...listing().map((line) => stdout.paint(line)));
    return 0;
  },
});
