// The terminal surface, in a real tmux.
import assert from "node:assert/strict";
import { Bench, errorsOf, processesWith, suite } from "./support.ts";

const terminal = (scenarios) => suite(scenarios, 'surface = "tui"');
const running = (
  script,
  ...args
) => ["--tui-executable=sh", ...["-c", script, "sh", ...args].map((word) => `--tui-arg=${word}`)];

Deno.test("keys and pastes arrive as the bytes that a terminal sends", async () => {
  using bench = new Bench();
  const text = "$(touch hit) ; #{pane_pid} `id` Enter é";
  const keys = ["Up", "Control+c", "Alt+x", "F1", "Tab", "Backspace", ";", "Enter"].map((key) =>
    `press { key = "${key}" }`
  );
  const wanted = `\x1bOA\x03\x1bx\x1bOP\t\x7f;\r\x1b[200~${text}\n\x1b[201~`;
  const script = `stty raw -echo; printf '\\033[?1h\\033[?2004hready'; head -c ${
    new Blob([wanted]).size
  } > got; echo done`;
  const { scenarios: [{ steps }] } = await bench.passes(
    terminal({
      one: `wait { text = "ready" }\n${
        keys.join("\n")
      }\nterminal_paste { text = "${text}\\n" }\nwait { text = "done" }`,
    }),
    running(script),
  );
  assert.equal(bench.read("got"), wanted);
  assert.deepEqual(bench.list("", /hit/), []);
  const { application_cursor, bracketed_paste, rows, columns } = steps[0].output.data.viewport;
  assert.equal(application_cursor, true);
  assert.equal(bracketed_paste, true);
  assert.equal(rows, 24);
  assert.equal(columns, 80);
});

Deno.test("arguments stay text, a resize reaches the program, and the recording is raw", async () => {
  using bench = new Bench();
  const script =
    `printf '\\033[31m%s|' "$@" "$TERM" "$COLORTERM" "$TMUX"; seq 40; read line; sleep 0.3; stty size; sleep 60`;
  const { run_id } = await bench.passes(
    terminal({
      one: `wait { regex = "(?m)^40$" }
        expect { text = "a b;|$HOME|#{x}|xterm-256color|truecolor||1" }
        terminal_resize { columns = 100 rows = 30 }
        press { key = "Enter" }
        wait { regex = "30\\s1\\d{2}" }
        terminal_recording { path = "out.vt" }`,
    }),
    running(script, "a b;", "$HOME", "#{x}"),
  );
  assert.ok(bench.read(`.a3s-test/runs/${run_id}/one/out.vt`).startsWith("\x1b[31ma b;|"));
});

Deno.test("failures have their codes and show the screen", async () => {
  using bench = new Bench();
  const ready = 'wait { text = "hello" }\n';
  const { code, json } = await bench.run(
    terminal({
      text_visible: `${ready}expect { text = "absent" }`,
      wait_timeout: 'wait { text = "absent" }',
      wait_process_exited: `${ready}press { key = "Enter" }\nwait { text = "absent" }`,
      regex_invalid: 'wait { regex = "(" }',
      input_invalid: 'press { key = "Hyper" }',
      action_unsupported: 'click { target = css("a") }',
      assertion_unsupported: 'expect { hidden = css("a") }',
    }),
    [...running("echo hello; read line; echo bye; exit 3"), "--command-timeout-ms=2000", "--max-parallel-scenarios=3"],
  );
  const errors = errorsOf(json);
  assert.equal(code, 1);
  assert.deepEqual(Object.values(errors).map(({ code }) => code.split(".").at(-1)), Object.keys(errors));
  assert.match(errors.wait_process_exited.message, /ended with code 3.*\n {2}bye$/s);
});

// Left to itself, tmux misses about one ending in ten on a busy machine.
Deno.test("every program that ends is seen to end, with its code", async () => {
  using bench = new Bench();
  const steps = 'wait { text = "hello" }\npress { key = "Enter" }\nwait { text = "absent" }';
  const { json } = await bench.run(
    terminal(Object.fromEntries(Array.from({ length: 48 }, (_, at) => [`s${at}`, steps]))),
    [...running("echo hello; read line; exit 3"), "--command-timeout-ms=10000", "--max-parallel-scenarios=6"],
  );
  const messages = Object.values(errorsOf(json)).map(({ message }) => message);
  assert.equal(messages.length, 48);
  assert.deepEqual(messages.filter((message) => !message.includes("ended with code 3")), []);
});

Deno.test("the program's whole tree is ended, even what ignores a hang-up", async () => {
  using bench = new Bench();
  const time = `${1000 + Math.random()}`;
  const script = `trap '' HUP TERM; sleep ${time} & setsid sleep ${time} & (sleep ${time} &); echo up; wait`;
  await bench.passes(terminal({ one: 'wait { text = "up" }' }), running(script));
  assert.deepEqual(processesWith(`sleep ${time}`), []);
});

Deno.test("a missing tmux or program is explained", async () => {
  using bench = new Bench();
  const text = terminal({ one: "snapshot {}" });
  const noTmux = await bench.run(text, ["--tui-executable=/bin/sh"], { env: { PATH: bench.path } });
  assert.match(errorsOf(noTmux.json).one.message, /tmux is not on PATH: install tmux/);
  const noProgram = await bench.run(text, ["--tui-executable=./absent"]);
  assert.match(errorsOf(noProgram.json).one.message, /cannot find a program "\.\/absent"/);
});
