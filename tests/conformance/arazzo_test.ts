import assert from "node:assert/strict";
import { checkValue, jsonSchema } from "../../lib/contract/openapi/mod.ts";
import { Problem } from "../../lib/core/diagnostic.ts";
import { listFiles } from "../../lib/core/files.ts";
import { Run } from "../../lib/run/run.ts";
import { findDocuments, loadDescription, runWorkflow, validateDocument } from "../../lib/suites/arazzo/mod.ts";
import { aat, Folder, reply, serve, SHARED } from "../support/mod.ts";

const CORPUS = `${SHARED}/corpora/arazzo`;
const errorsOf = ({ problems }) =>
  problems.filter(({ severity }) => severity === "error").map(({ message }) => message).join("\n");

Deno.test("every document that fails Arazzo's JSON Schema is refused", async () => {
  const files = listFiles(`${CORPUS}/schema-tests`, /yaml$/, true).filter((file) => file.includes("/fail/"));
  assert.equal(files.length, 29);
  for (const file of files) await assert.rejects(loadDescription(`${CORPUS}/schema-tests/${file}`), Problem, file);
});

/** These pass the JSON Schema and break the specification's prose. */
const SCHEMA_VALID_FAULTS = {
  "bnpl-example.yaml": /has no output "redirectAuthToken"/,
  "characterization-openapi-invalid-operationPath-string.arazzo.yaml": /operationPath must be/,
  "openapi-success-criteria.arazzo.yaml": /unknown source description/,
  "workflow-success-criteria.arazzo.yaml": /unknown source description/,
  "payload-replacement-using-selector.arazzo.yaml": /unknown step "previous"/,
};

Deno.test("every document that passes it loads, or has a known fault", async () => {
  for (const file of listFiles(`${CORPUS}/schema-tests`, /yaml$/, true).filter((each) => each.includes("/pass/"))) {
    const loading = loadDescription(`${CORPUS}/schema-tests/${file}`);
    const fault = SCHEMA_VALID_FAULTS[file.split("/").at(-1)];
    await (fault ? assert.rejects(loading, fault, file) : loading);
  }
});

const FAULTS = {
  "ExtendedParametersExample.arazzo.yaml": /cannot read .*animals.yaml/,
  "FAPI-PAR.arazzo.yaml": /no operation "PAR" \(did you mean "Par"/,
  "bnpl-arazzo.yaml": /has no output "loanTransactionId"/,
  "test.arazzo.yaml": /invalid condition syntax/,
};

/** Its source is remote, so it validates with a warning and cannot be run here. */
const REMOTE = "LoginAndRetrievePets.arazzo.yaml";

Deno.test("published documents validate and dry-run, or are refused for a known fault", async () => {
  const folders = ["spec-examples", "wild", "arazzo-cli/examples-current"].map((name) => `${CORPUS}/${name}`);
  const files = folders.flatMap((folder) => findDocuments(folder).map((file) => `${folder}/${file}`));
  assert.equal(files.length, 15);
  for (const file of files) {
    const validation = await validateDocument(file);
    const fault = FAULTS[file.split("/").at(-1)];
    assert.match(errorsOf(validation), fault ?? /^$/, file);
    for (const id of fault || file.endsWith(REMOTE) ? [] : validation.description.workflows.keys()) {
      const { report, attempts } = await runWorkflow(new Run(), validation.description, id, {}, { dryRun: true });
      assert.equal(report.result.outcome, "passed", `${file} ${id}: ${report.result.error}`);
      assert.ok(attempts.length > 0, `${file} ${id}`);
    }
  }
});

Deno.test("arazzo-cli's legacy examples are refused with the modern spelling", async () => {
  const files = findDocuments(`${CORPUS}/arazzo-cli/examples`);
  assert.equal(files.length, 18);
  for (const file of files) {
    assert.match(
      errorsOf(await validateDocument(`${CORPUS}/arazzo-cli/examples/${file}`)),
      /write '\{\$sourceDescriptions\./,
      file,
    );
  }
});

function soapAnswer({ headers, body }) {
  const action = headers.get("soapaction").split("/").at(-1);
  const customer = (id, name) => `<c:Customer><c:Id>${id}</c:Id><c:Name>${name}</c:Name></c:Customer>`;
  const sent = (name) => new RegExp(`<tns:${name}>(.*?)<`).exec(body)?.[1];
  const content = {
    ListCustomers: `<c:TotalCount>1</c:TotalCount><c:Customers>${customer("A&amp;1", "Ada")}</c:Customers>`,
    GetCustomer: customer(sent("CustomerId"), "Ada"),
    CreateCustomer: customer("N-2", sent("Name")),
    UpdateCustomer: customer(sent("CustomerId"), sent("Name")),
    DeleteCustomer: "<c:Success>true</c:Success>",
  }[action];
  const answer = `<c:${action}Response xmlns:c="urn:customers">${content}</c:${action}Response>`;
  const envelope =
    `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>${answer}</s:Body></s:Envelope>`;
  return reply(200, envelope, { "content-type": "text/xml" });
}

Deno.test("the SOAP example passes against a server with namespaces, in the shapes of arazzo-cli's own schemas", async () => {
  await using server = serve(soapAnswer);
  using folder = new Folder().copy(`${CORPUS}/arazzo-cli/examples-current`);
  const file = "soap-customer-crud.arazzo.yaml";
  const target = `--server soap=${server.url}`;
  async function conforms(name, value) {
    const schema = JSON.parse(Deno.readTextFileSync(`${CORPUS}/arazzo-cli/schemas/${name}.schema.json`));
    assert.deepEqual(await checkValue(jsonSchema(schema), value), [], name);
  }
  const lines = [
    `run ${file} soap-crud ${target} --trace t.json`,
    `run ${file} soap-crud --dry-run`,
    "replay t.json",
    `test ${file} ${target}`,
    `validate ${file}`,
    `list ${file}`,
    `steps ${file} soap-crud`,
    "show status-check",
    "catalog .",
  ];
  for (const line of lines) {
    const result = await aat(`arazzo ${line} --json`, { cwd: folder.path });
    assert.equal(result.code, 0, result.output);
    await conforms(line.split(" ")[0], result.json);
  }
  await conforms("trace-v1", JSON.parse(folder.read("t.json")));
  assert.match(server.requests[1].body, /<tns:CustomerId>A&amp;1</);
  assert.match(server.requests[3].body, /mode="patch">\s*<tns:CustomerId>N-2</);
});
