// A reader's shell. Every documented port is swapped for one that the test owns, in commands and in files.
import assert from "node:assert/strict";
import { resultOf } from "../../support/mod.ts";
import { findProgram } from "../servers/programs.ts";

const ADDRESS = /\b(?:127\.0\.0\.1|localhost):(\d+)/g;

/** The commands that serve until Ctrl-C, and the flags that keep each off its fixed ports and out of a browser. */
const SERVERS = [
  [/^aat sandbox serve/, "--port 0 --payments-port 0 --grpc-port 0"],
  [/^aat (?:web view|spectest ui)/, "--port 0 --no-open"],
  [/^aat web/, "--port 0"],
];

export class Terminal {
  /** For each documented port, the address of the server that stands in for it. */
  servers = {};
  /** What a page leaves to its reader, such as a password: the text, and what to type in its place. */
  fillings = {};
  lastOutput = "";

  /** `stray` gets whatever is sent to any other port. */
  constructor(desk, stray, env) {
    Object.assign(this, { desk, stray, env });
    desk.write({ ".shell": `cd '${desk.project}'\n` });
  }

  filled(text) {
    return Object.entries(this.fillings).reduce((so, pair) => so.replace(...pair), text);
  }

  #redirected(text) {
    const portOf = (address) => new URL(address).port;
    const owned = [this.stray, ...Object.values(this.servers)].map(portOf);
    return text.replace(ADDRESS, (address, port) => {
      return owned.includes(port) ? address : `127.0.0.1:${portOf(this.servers[port] ?? this.stray)}`;
    });
  }

  /** The working folder and exported variables carry over from one command to the next. */
  #start(line) {
    const { desk } = this;
    for (const path of desk.list("", /\.(?:yaml|acl|ts)$/)) {
      const text = desk.read(path);
      if (this.#redirected(text) !== text) desk.write({ [path]: this.#redirected(text) });
    }
    const typed = this.filled(this.#redirected(line));
    const script = `. "$0"\n${typed}\ncode=$?\n{ export -p; printf 'cd %q\\n' "$PWD"; } >"$0"\nexit $code`;
    const pipes = { stdin: "null", stdout: "piped", stderr: "piped" };
    return new Deno.Command(findProgram("bash"), { args: ["-c", script, desk.at(".shell")], env: this.env, ...pipes })
      .spawn();
  }

  async #serve(line) {
    const child = this.#start(`exec ${line}`);
    let shown = "";
    let answer = undefined;
    try {
      for await (const bytes of child.stdout.values({ preventCancel: true })) {
        const [address] = /http:\S+(?=\s)/.exec(shown += new TextDecoder().decode(bytes)) ?? [];
        if (!address) continue;
        await (answer = await fetch(/sandbox/.test(line) ? `${address}/healthz` : address)).body.cancel();
        break;
      }
    } finally {
      if (shown) child.kill("SIGINT");
    }
    const result = await resultOf(child);
    assert.equal(answer?.status, 200, `${line}\n${shown}${result.output}`);
    return result;
  }

  async type(command, code = 0) {
    const [, flags] = SERVERS.find(([start]) => start.test(command)) ?? [];
    const result =
      await (flags ? this.#serve(`${command.replace(/ &$/, "")} ${flags}`) : resultOf(this.#start(command)));
    assert.equal(result.code, code, `${command}\nexits ${result.code}, not ${code}:\n${result.output}`);
    this.lastOutput = result.output;
    return result.output;
  }
}
