/** Every check, applied to one reply. */
import { checkAccess } from "./access.ts";
import { checkAnswer } from "./answers.ts";
import { checkDeleted } from "./deleted.ts";
import { checkItem } from "./item.ts";
import { checkList } from "./lists.ts";
import { checkPages } from "./pages.ts";
import { checkRace } from "./race.ts";
import type { Check } from "./violation.ts";

const CHECKS: Check[] = [checkAnswer, checkAccess, checkItem, checkDeleted, checkList, checkPages, checkRace];

export const violationsOf: Check = (world, move, reply) => CHECKS.flatMap((check) => check(world, move, reply));
