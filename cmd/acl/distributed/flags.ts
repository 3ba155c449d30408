/** What the commands of coordinators and workers share. */
import { flag } from "../../frame/command.ts";

export const COMPACT_FLAG = { compact: flag.boolean("print the JSON on one line") };
export const CONFIG_ARGUMENT = { name: "config", doc: "an .acl file with a distributed_run block" };
