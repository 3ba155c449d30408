/** The flags that give a workflow its inputs. */
import { GivenInputs } from "../../lib/suites/arazzo/given.ts";
import { flag, type FlagValues } from "../frame/command.ts";

export const INPUT_FLAGS = {
  "input": { ...flag.list("KEY=VALUE", "a workflow input; '$NAME' reads an environment variable"), short: "i" },
  "input-json": flag.list("KEY=JSON", "a workflow input, as JSON"),
  "input-file": flag.list("[KEY=]FILE", "a JSON or YAML file of inputs; with KEY, a file whose content is that input"),
};

export function inputsFrom(flags: FlagValues<typeof INPUT_FLAGS>): GivenInputs {
  return new GivenInputs({ files: flags["input-file"], text: flags.input, json: flags["input-json"] });
}
