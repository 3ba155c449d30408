/** The flags that `run` and `test` share, and the options that they stand for. */
import { parseDuration } from "../../lib/core/duration.ts";
import { resolve } from "../../lib/core/path.ts";
import type { ExecutionOptions } from "../../lib/suites/arazzo/execute/context.ts";
import { headersFrom } from "../../lib/suites/arazzo/given.ts";
import { isRemote, Sources } from "../../lib/suites/arazzo/link/sources.ts";
import { type Flag, flag, type FlagValues, usageProblem } from "../frame/command.ts";

/** In milliseconds. A bare number is seconds. */
export function durationFlag(doc: string): Flag<number | undefined> {
  return {
    doc,
    value: "DURATION",
    initial: undefined,
    read(text) {
      const ms = parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text.replaceAll(" ", ""));
      if (!ms) throw new Error("a duration above zero, such as 500ms, 30s or 2m");
      return ms;
    },
  };
}

export const SOURCE_FLAGS = {
  "openapi": flag.list("FILE", "a document that stands in for the source whose URL is its $self"),
  "server": flag.pairs("NAME=URL", "send a source's requests to this base URL; NAME may also be an origin to replace"),
  "allow-remote": flag.boolean("fetch sources whose url is http or https"),
};

export const EXECUTION_FLAGS = {
  "header": { ...flag.list("NAME=VALUE", "a header for every request; also 'NAME: VALUE'"), short: "H" },
  ...SOURCE_FLAGS,
  "parallel": flag.boolean("start each step as soon as the steps that it needs have passed"),
  "strict": flag.boolean("refuse a document that gets a warning, such as for a spelling that is not standard"),
  "strict-inputs": flag.boolean("refuse any input that breaks the workflow's schema, not only a missing one"),
  "oas-validate": flag.boolean("fail a step whose request or response breaks its OpenAPI description"),
  "expr-diagnostics": flag.choice(["off", "warn", "error"], "what to do about any expression that has no value", "off"),
  "http-timeout": { ...durationFlag("for each request (default 30s)"), short: "t" },
  "execution-timeout": durationFlag("for a whole workflow (default 5m)"),
  "max-response-size": flag.integer("bytes in a response body", 1, 10 * 1024 * 1024),
  "max-redirects": flag.integer("redirects followed for one request", 0, 10),
  "allow-downgrade-redirects": flag.boolean("follow a redirect from https to http"),
  "rate": flag.integer("requests a second, or 0 for no limit (default 10, and no limit for loopback)", 0),
  "ca-file": flag.text("FILE", "also trust this PEM certificate authority"),
  "insecure-host": flag.list("HOST[:PORT]", "do not check this host's certificate"),
  "insecure": flag.boolean("do not check any certificate"),
  "output": flag.text("DIR", "keep an archive in this folder (default: the project's, if there is one)"),
};

export function sourcesFrom(flags: FlagValues<typeof SOURCE_FLAGS>): Sources {
  const servers = Object.fromEntries(
    flags.server.map(([name, url]) => [name.replace(/\/$/, ""), url.replace(/\/$/, "")]),
  );
  for (const [name, url] of flags.server) {
    if (!isRemote(url) || !URL.canParse(url)) throw usageProblem(`--server ${name} takes an http or https URL`);
  }
  return new Sources({ provided: flags.openapi, servers, allowRemote: flags["allow-remote"] });
}

export function executionFrom(flags: FlagValues<typeof EXECUTION_FLAGS>): ExecutionOptions {
  return {
    headers: headersFrom(flags.header),
    parallel: flags.parallel,
    strict: flags.strict,
    strictInputs: flags["strict-inputs"],
    oasValidate: flags["oas-validate"],
    expressionDiagnostics: flags["expr-diagnostics"],
    executionTimeoutMs: flags["execution-timeout"],
    rate: flags.rate,
    insecureHosts: flags.insecure ? ["*"] : flags["insecure-host"],
    transport: {
      timeoutMs: flags["http-timeout"],
      maxBodyBytes: flags["max-response-size"],
      maxRedirects: flags["max-redirects"],
      refuseDowngrade: !flags["allow-downgrade-redirects"],
      tls: flags["ca-file"] === undefined ? undefined : { caFile: resolve(flags["ca-file"]) },
    },
  };
}
