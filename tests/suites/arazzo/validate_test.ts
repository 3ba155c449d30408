import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Problem } from "../../../lib/core/diagnostic.ts";
import { toYaml } from "../../../lib/core/yaml/mod.ts";
import { formatPointer, parsePointer, withValueAt } from "../../../lib/query/pointer.ts";
import { compileJsonPath, keysOf } from "../../../lib/query/jsonpath/mod.ts";
import { Run } from "../../../lib/run/run.ts";
import {
  issuesOf,
  listWorkflows,
  loadDescription,
  readDescription,
  runWorkflow,
} from "../../../lib/suites/arazzo/mod.ts";
import { runs } from "../../query/generators.ts";
import { ROOT } from "../../support/mod.ts";
import { problemsOf, step, when } from "./project.ts";

const header = (value) => ({ parameters: [{ name: "h", in: "header", value }] });

Deno.test("every fault is reported at once, each with its kind and place", async () => {
  const problems = await problemsOf({
    main: [
      step("a", { ...header("$steps.b.outputs.id"), outputs: { id: "$response.body[*]" } }),
      step("b", {
        outputs: { id: "$response.body#/id" },
        onFailure: [{ type: "end" }, { name: "g", type: "goto", workflowId: "mian" }],
      }),
      step("c", {
        ...header("{$steps.b.outputs.idd}"),
        successCriteria: [{ context: "$url", type: "regex", condition: "(" }],
      }),
      step("c", { operationId: "raed", parameters: [{ reference: "$components.parameters.none" }] }),
      step("old", { operationPath: "POST /items", succesCriteria: [] }),
    ],
  });
  const issues = issuesOf(problems);
  assert.deepEqual(issues.map(({ kind, path }) => `${kind} ${path.replace("workflows[0].steps", "")}`), [
    "invalidReference [0].parameters[0].value",
    "invalidExpression [0].outputs.id",
    "missingRequiredField [1].onFailure[0].type",
    "invalidReference [1].onFailure[1].workflowId",
    "invalidExpression [2].successCriteria[0].condition",
    "invalidReference [2].parameters[0].value",
    "duplicateIdentifier [3].stepId",
    "invalidReference [3].operationId",
    "invalidReference [3].parameters[0].reference",
    "unsupportedOperationPath [4].operationPath",
    "unknownField [4].succesCriteria",
  ]);
  assert.ok(issues.every(({ line, excerpt }) => line > 0 && excerpt));
  assert.match(issues[7].message, /did you mean "read"/);
  assert.match(issues[9].message, /write '\{\$sourceDescriptions.api.url\}#\/paths\/~1items\/post'/);
});

Deno.test("cycles among steps and among workflows are refused", async () => {
  const steps = [step("a", { dependsOn: ["b"] }), step("b", { dependsOn: ["a"] })];
  const problems = await problemsOf({ main: { dependsOn: ["main"], steps } });
  assert.deepEqual(problems.map(({ message }) => message.split(": ")[1]), ["main -> main", "a -> b -> a"]);
});

Deno.test("what runs differently elsewhere is a warning", async () => {
  const onFailure = [{ name: "mine", type: "end", criteria: when("$statusCode == 400") }];
  const successCriteria = [{ context: "$response.body", type: "xpath", condition: "/a" }];
  const main = {
    failureActions: [{ name: "shared", type: "retry" }],
    steps: [step("a", { onFailure, successCriteria })],
  };
  const problems = await problemsOf({ main });
  assert.deepEqual(problems.map(({ severity, code }) => `${severity} ${code}`), [
    "warning unsupported-xpath-version",
    "warning action-override",
  ]);
});

Deno.test("a document with any one value changed is read and dry-run, or refused with a Problem", async () => {
  for (const name of ["order", "cart"]) {
    const { source: { path, text } } = await loadDescription(`${ROOT}/examples/arazzo/${name}.arazzo.yaml`);
    const { parseDocument } = await import("../../../lib/contract/openapi/files.ts");
    const original = parseDocument({ path, text });
    const places = compileJsonPath("$..*")(original).map((node) => formatPointer(keysOf(node)));
    const values = fc.constantFrom(null, "", "x", "$", "{$inputs}", "constructor", -1, true, [], [null], {}, {
      reference: 1,
    });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...places), values, async (place, value) => {
        try {
          const description = await readDescription({
            path,
            text: toYaml(withValueAt(original, parsePointer(place), value)),
          });
          if (description.problems.some(({ severity }) => severity === "error")) return;
          const { id } = listWorkflows(description).at(-1);
          const { report } = await runWorkflow(new Run(), description, id, {}, { dryRun: true });
          assert.doesNotMatch(report.result.error ?? "", /internal error/);
        } catch (thrown) {
          if (!(thrown instanceof Problem)) throw thrown;
        }
      }),
      { ...runs, numRuns: Math.ceil(runs.numRuns / 8) },
    );
  }
});
