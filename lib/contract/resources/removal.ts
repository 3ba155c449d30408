/** What the description says of how a resource goes: at once, a while later, or with only a mark on it. */
import { factsOf, type Operation } from "../openapi/mod.ts";
import { returnedBy } from "./entity.ts";
import { folded } from "./words.ts";

export interface Removal {
  /** The delete may answer 202, so the item can outlast it for a while. */
  isQueued: boolean;
  /** The fields of a read that a soft delete would set, such as `archived` or `deleted_at`. */
  marks: { path: string[]; isFlag: boolean }[];
}

const MARK = /^(?:is)?(?:deleted|archived|removed|trashed|discarded)(at|on)?$/;

export function removalOf(remove: Operation, read: Operation): Removal {
  const entity = returnedBy(read);
  const marks = [...entity?.facts.properties ?? []].flatMap(([name, schema]) => {
    const [isMark, timeWord] = MARK.exec(folded(name)) ?? [];
    const isFlag = factsOf(schema).type === "boolean";
    return isMark && (isFlag || timeWord) ? { path: [...entity?.path ?? [], name], isFlag } : [];
  });
  return { isQueued: remove.responses.some(({ status }) => status === "202"), marks };
}
