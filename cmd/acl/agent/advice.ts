/** What `agent ground` and `agent audit` share: their flags, and how a reply is printed. */
import type { Diagnostic, Source } from "../../../lib/core/diagnostic.ts";
import { readSource } from "../../../lib/core/files.ts";
import { stdout } from "../../../lib/report/terminal/screen.ts";
import type { Reply } from "../../../lib/suites/acl/agent/reply.ts";
import { type Connection, connectionTo } from "../../../lib/suites/acl/provider/connection.ts";
import type { Protocol } from "../../../lib/suites/acl/provider/protocol.ts";
import type { ProviderSettings } from "../../../lib/suites/acl/provider/settings.ts";
import { flag } from "../../frame/command.ts";
import { warned } from "../suite.ts";
import { needed, SESSION_FLAGS, showReply } from "./frame.ts";

export const ADVICE_FLAGS = {
  ...SESSION_FLAGS,
  observation: flag.integer("the latest observation (required)", 1),
  config: flag.text("FILE", "the provider and its limits (required)"),
};

/** With the credential, from this command's own environment. */
export function configFrom<T extends ProviderSettings>(
  path: string | undefined,
  read: (source: Source, warnings: Diagnostic[]) => T,
): T & { provider: Connection } {
  const config = warned((warnings) => read(readSource(needed(path, "config")), warnings));
  return { ...config, provider: connectionTo(config.provider) };
}

/** `lines` tell what the provider found. `more` goes into the JSON. Gives the exit code. */
export function showAdvice(
  reply: Reply,
  { id, authority }: Protocol<unknown>,
  { json, observation, lines, more }: { json: boolean; observation: number; lines: string[]; more?: object },
): number {
  const head = { protocol: id, authority, observation_id: observation };
  if (json) return showReply({ ...head, ...reply, ...more }, true);
  stdout.line(...lines.map((line) => stdout.paint(line)));
  return showReply(reply, false);
}
