// The completion scripts, in the shells themselves.
import assert from "node:assert/strict";
import { shellQuote } from "../../lib/core/text.ts";
import { AAT, Folder, ROOT } from "../support/mod.ts";

/** Each prints what it would offer for the line in $LINE. zsh completes only on a terminal, so it gets one. */
const SHELLS = {
  bash: ["-c", 'source <(aat completion bash); COMP_LINE=$LINE COMP_POINT=${#LINE}; _aat; echo "${COMPREPLY[@]}"'],
  fish: ["-N", "-c", 'aat completion fish | source; complete -C "$LINE"'],
  zsh: [
    "-fc",
    `zmodload zsh/zpty; zpty z zsh -f
    zpty -w z 'autoload compinit; compinit -uD; source <(aat completion zsh); echo RE""ADY'; zpty -r z out '*READY*'
    zpty -w z "$LINE"$'\\t\\C-Aecho GO""T \\C-E EN""D'; zpty -r z out '*GOT*END*'; print -r -- "\${out##*GOT}"`,
  ],
};

for (const [shell, args] of Object.entries(SHELLS)) {
  Deno.test(`${shell} completes a command, a flag's value and a plan`, async () => {
    using bin = new Folder({ aat: `#!/bin/sh\nexec ${AAT.map(shellQuote).join(" ")} "$@"\n` });
    Deno.chmodSync(bin.at("aat"), 0o755);
    const cases = {
      "aat run pl": /\bplan\b/,
      "aat run plan --oas-validate=s": /strict/,
      "aat run plan negative/sh": /negative\/ship-unpaid/,
    };
    for (const [LINE, expected] of Object.entries(cases)) {
      const env = { LINE, PATH: `${bin.path}:${Deno.env.get("PATH")}`, TERM: "dumb" };
      const { stdout, stderr } = await new Deno.Command(shell, {
        args,
        env,
        cwd: `${ROOT}/examples/shop`,
        signal: AbortSignal.timeout(30_000),
      }).output();
      assert.match(new TextDecoder().decode(stdout), expected, new TextDecoder().decode(stderr) || undefined);
    }
  });
}
