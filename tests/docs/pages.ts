// The pages of the manual, their code blocks, and the command lines in those.
import { listFiles } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { ROOT } from "../support/mod.ts";

const under = (folder) => listFiles(join(ROOT, folder), /\.md$/, true).map((name) => `${folder}/${name}`);
export const PAGES = ["README.md", ...under("docs"), ...under("examples")];

/** Its blocks come from the command table, and tests/scripts/docs_test.ts holds them to it. */
const GENERATED = "docs/commands.md";
const FENCE = /^( *)(```+|~~~+)(.*)\n([^]*?)^\1\2$/gm;

/** The command lines and blocks that no test carries out, each by how it starts, with the reason. */
export const NOT_RUN = {
  "npx -y deno@2.9.6 task": "these start the tests; .ci/run and tests/real/install_test.ts run the tasks",
  "export PATH=": "the test puts its own build on the PATH",
  "etcd --data-dir": "it would take etcd's fixed port, so the test starts etcd on a free one",
  "aat acl worker serve": "it would take a fixed port, so the test starts it with the same flags on a free one",
  "deno task vscode": "it writes into the checkout; tests/scripts/vscode_test.ts builds the extension elsewhere",
  "cd dist/vscode": "it follows from that task",
  "npx @vscode/vsce": "it downloads the packager",
  "code --install-extension": "it needs VS Code",
  "aat generate --oas my-api.yaml": "it needs the reader's API; docs/learn.md runs the same commands on the sandbox",
  "aat spectest config set api-key": "it asks for the key",
  "files ──▶": "it is a diagram",
};

export const isListed = (text) => Object.keys(NOT_RUN).some((start) => text.startsWith(start));

export const read = (page) => Deno.readTextFileSync(join(ROOT, page)).replaceAll("\r\n", "\n");

export const proseOf = (page) => read(page).replace(FENCE, "");

/** A first line such as `# plans/a.yaml` gives a block its `file`, and `# in graph.yaml` makes it a part of one. */
export function blocksOf(page) {
  const source = page === GENERATED ? "" : read(page);
  return [...source.matchAll(FENCE)].map(({ 3: language, 4: text, index }) => {
    const [, isPart, file] = /^(?:#|\/\/) (in )?([\w./-]+\.\w+)\n/.exec(text) ?? [];
    return { place: `${page}:${source.slice(0, index).split("\n").length}`, language, text, file, isPart };
  });
}

/** Each command of a shell block. One that should not exit 0 says so in its comment: `# exits 1`. */
export function commandsOf({ text }) {
  return text.replaceAll("\\\n", " ").split("\n").filter(Boolean).flatMap((line) => {
    const [typed, comment = ""] = line.split(/ +# (.*)/);
    const code = Number(/^exits (\d+)/.exec(comment)?.[1] ?? 0);
    return typed.split(" && ").map((command, at, all) => ({ command, code: at === all.length - 1 ? code : 0 }));
  });
}
