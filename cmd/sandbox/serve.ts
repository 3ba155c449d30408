import { untilAborted } from "../../lib/core/clock.ts";
import { columns, stdout } from "../../lib/report/terminal/screen.ts";
import { startSandbox } from "../../lib/sandbox/mod.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";

export default defineCommand({
  details: "It keeps everything in memory, and runs until Ctrl-C. A port of 0 takes a free one.",
  flags: {
    host: flag.text("ADDRESS", "the address to listen on (default: AAT_HOST, else 127.0.0.1)"),
    port: flag.integer("the shop's port", 0, 8765),
    "payments-port": flag.integer("the payments service's port", 0, 8766),
    "grpc-port": flag.integer("the gRPC payments service's port", 0, 8767),
    latency: flag.text("FACTOR", "multiplies every delay; 0 removes them", "1"),
    seed: flag.integer("decides the tracking numbers; 0 takes it from the clock", 0, 1),
    "no-auth": flag.boolean("accept any credential, or none"),
    bugs: flag.boolean("plant faults for the fuzzer to find"),
    quiet: flag.boolean("print no line per request"),
    json: flag.boolean("print the addresses as one line of JSON, and nothing else"),
  },
  async run({ flags, interrupt }) {
    if (!/^\d*\.?\d+$/.test(flags.latency)) {
      throw usageProblem(`invalid value "${flags.latency}" for --latency: it takes a number`);
    }
    const signal = interrupt();
    await using sandbox = await startSandbox({
      host: flags.host ?? (Deno.env.get("AAT_HOST") || undefined),
      shopPort: flags.port,
      paymentsPort: flags["payments-port"],
      grpcPort: flags["grpc-port"],
      latency: Number(flags.latency),
      seed: flags.seed,
      auth: !flags["no-auth"],
      bugs: flags.bugs,
      log: flags.quiet || flags.json ? undefined : (line) => stdout.line(stdout.paint(line)),
    });
    const { shopUrl, paymentsUrl, grpcUrl } = sandbox;
    const rows = [["shop", shopUrl], ["payments", paymentsUrl], ...grpcUrl ? [["gRPC payments", grpcUrl]] : []];
    if (flags.json) stdout.json({ shop_url: shopUrl, payments_url: paymentsUrl, grpc_url: grpcUrl }, true);
    else {
      stdout.line(
        `The sandbox is listening${flags.bugs ? ", with its planted faults" : ""}. Press Ctrl-C to stop it.`,
        ...columns(rows, "  "),
      );
    }
    await untilAborted(signal);
    return 0;
  },
});
