import assert from "node:assert/strict";
import { candidatesFor } from "../../cmd/completion/candidates.ts";
import { COMMANDS } from "../../cmd/table.ts";
import { aat, ROOT } from "../support/mod.ts";

Deno.test("completion offers commands, flags, choices and a project's own names", async () => {
  const cases = {
    "va": "validate",
    "help run pl": "plan",
    "validate ": "graph plan workflow",
    "run plan --oas-v": "--oas-validate",
    "run plan --oas-validate ": "auto strict off",
    "run plan --oas-validate=s": "--oas-validate=strict",
    "run plan --overlay ": "",
    "acl agent hos": "",
    "completion z": "zsh",
    "run plan --manifest SHOP --json negative/bad": "negative/bad-items negative/bad-payments",
    "run plan --manifest SHOP cart ": "",
    "run batch --manifest SHOP --env ": "eu us",
    "run batch --manifest SHOP --layer ex": "express",
    "run show --manifest SHOP la": "latest",
    "run plan --manifest nowhere ": "",
    "nonsense more ": "",
  };
  for (const [line, expected] of Object.entries(cases)) {
    const words = line.split(" ").map((word) => (word === "SHOP" ? `${ROOT}/examples/shop` : word));
    assert.equal((await candidatesFor(COMMANDS, words)).map(([word]) => word).join(" "), expected, line);
  }
});

Deno.test("the command prints candidates with their meanings, and refuses an unknown shell", async () => {
  const [words, wrong] = await Promise.all([aat("completion --words -- run plan --he"), aat("completion bsh")]);
  assert.equal(words.stdout, "--help\tshow help\n");
  assert.equal(wrong.code, 2);
  assert.equal(/did you mean "bash"/.test(wrong.stderr), true);
});
