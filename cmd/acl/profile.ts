/** The flags that name a project profile, for `init`, `doctor` and `dev`. */
import { resolve } from "../../lib/core/path.ts";
import { type Profile, PROFILE_FILE, readProfile } from "../../lib/suites/acl/project/profile.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { JSON_FLAG } from "./options.ts";
import { warned } from "./suite.ts";

export const PROFILE_FLAGS = {
  root: flag.text("DIR", "the project's folder", "." as string),
  config: flag.text("FILE", "the profile, from that folder", PROFILE_FILE as string),
  ...JSON_FLAG,
};

export function openProfile({ root, config }: FlagValues<typeof PROFILE_FLAGS>): Profile {
  return warned((warnings) => readProfile(resolve(root, config), warnings));
}
