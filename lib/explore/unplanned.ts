/** Fuzzing with no plans: writes one for each operation, which creates what it needs and then fuzzes it. */
import { isNaming } from "../contract/resources/mod.ts";
import { problem } from "../core/diagnostic.ts";
import { writeAtomically } from "../core/files.ts";
import { join } from "../core/path.ts";
import { Random } from "../core/random.ts";
import { toYaml } from "../core/yaml/write.ts";
import type { Workspace } from "../suites/graph/mod.ts";
import type { PlanEntry } from "../suites/graph/project/mod.ts";
import type { Endpoint, EndpointInput } from "./sequences/map/endpoint.ts";
import { isFresh } from "./sequences/map/harm.ts";
import { mapApi, type Selection } from "./sequences/map/mod.ts";
import { goodValue, isOffLimits } from "./sequences/walk/values.ts";

/** Whether another value could name something that is not the run's, or move the thing away from its cleanup. */
function mayBeKey({ subject, role }: Endpoint, input: EndpointInput): boolean {
  if (input.link || input.place === "path" || isOffLimits(input)) return true;
  if (!subject || (role !== "create" && role !== "update")) return false;
  const keys = subject.remove?.inputs.filter(({ link }) => link?.resource === subject) ?? [];
  const isNamedByServer = keys.length > 0 && keys.every(({ name, type }) => type === "integer" || /id$/i.test(name));
  return !isNamedByServer && (isNaming(input.name) || (isFresh(input) && !input.optional));
}

function stepFor({ name, inputs }: Endpoint): { node: string; values: object } {
  const random = new Random(name);
  const values = inputs.flatMap((input): [string, object][] => {
    if (input.link) {
      return input.default ? [] : [[input.name, { from: `${input.link.resource.create.name}.${input.link.output}` }]];
    }
    return input.optional || input.default ? [] : [[input.name, { value: goodValue(input, random) }]];
  });
  return { node: name, values: Object.fromEntries(values) };
}

/** `cases` is the most that each operation gets. Throws if no operation has an input to vary. */
export async function writeFuzzPlans(
  workspace: Workspace,
  selection: Selection,
  folder: string,
  cases: number | undefined,
): Promise<PlanEntry[]> {
  const { chosen } = await mapApi(workspace, selection);
  const entries = chosen.flatMap((endpoint): PlanEntry | [] => {
    const { kept = [], varied = [] } = Object.groupBy(
      endpoint.inputs,
      (one) => (mayBeKey(endpoint, one) ? "kept" : "varied"),
    );
    const isRenaming = endpoint.role === "update" &&
      kept.some((one) => !one.optional && one.place === "body" && isNaming(one.name));
    if (isRenaming || !varied.some(({ place }) => place)) return [];
    const setup = endpoint.needs.map(({ create }) => stepFor(create));
    const fuzz = { skip: kept.map(({ name }) => name), cases };
    const path = join(folder, `${endpoint.name.replace(/[^\w-]/g, "_")}.yaml`);
    writeAtomically(path, toYaml({ steps: [...setup, { ...stepFor(endpoint), fuzz }] }));
    return { name: endpoint.name, path };
  });
  if (entries.length === 0) throw problem("nothing-to-fuzz", "no operation that may be called has an input to vary");
  return entries;
}
