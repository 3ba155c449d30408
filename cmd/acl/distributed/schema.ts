import { stdout } from "../../../lib/report/terminal/screen.ts";
import { PROTOCOL_SCHEMAS } from "../../../lib/serve/schemas/protocols.ts";
import { type Command, defineCommand } from "../../frame/command.ts";
import { COMPACT_FLAG } from "./flags.ts";

export type ProtocolName = keyof typeof PROTOCOL_SCHEMAS;

export function schemaCommand(name: ProtocolName): Command {
  return defineCommand({
    flags: COMPACT_FLAG,
    run({ flags }) {
      stdout.json(PROTOCOL_SCHEMAS[name](), flags.compact);
      return 0;
    },
  });
}
