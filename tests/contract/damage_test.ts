import * as fc from "fast-check";
import { checkRequest, checkResponse, parseSpec } from "../../lib/contract/openapi/mod.ts";
import { decodeDescriptorSet, methodsOf } from "../../lib/contract/protobuf/mod.ts";
import { Problem } from "../../lib/core/diagnostic.ts";
import { layoutOf } from "../../lib/author/draft/layout.ts";
import { filesOf } from "../../lib/author/draft/texts.ts";
import { draftFromGrpc } from "../../lib/author/grpc/mod.ts";
import { draftFromOpenApi } from "../../lib/author/openapi/mod.ts";
import { LAB_DESCRIPTORS } from "./grpc_server.ts";
import { LIBRARY } from "./library_api.ts";

const LAYOUT = layoutOf({ project: "." });
const RUNS = { seed: 4, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 40) };

async function onlyProblems(work) {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
  }
}

function placesIn(holder) {
  return typeof holder === "object" && holder
    ? Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])])
    : [];
}

const SELF = { $ref: "#/components/schemas/Book" };
const JUNK = [null, 5, -1, "", "x{", true, [], [null], {}, SELF, { allOf: [SELF] }, { oneOf: [SELF, SELF] }, {
  type: "array",
  items: SELF,
}, { patternProperties: { "(": {} } }];

Deno.test("a damaged description gives a Problem or a result, never a crash", async () => {
  const body = { contentType: "application/json", text: '{"id":1,"title":{},"name":[1]}' };
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(), fc.constantFrom(...JUNK)), { minLength: 1, maxLength: 6 }),
      (changes) => {
        const document = JSON.parse(JSON.stringify(LIBRARY));
        const places = placesIn(document);
        for (const [at, junk] of changes) places[at % places.length][0][places[at % places.length][1]] = junk;
        return onlyProblems(async () => {
          const spec = parseSpec({ path: "/api.json", text: JSON.stringify(document) });
          for (const one of spec.operations) {
            await Promise.all([
              checkRequest(one, { url: "/shelves/1", headers: {} }, body),
              checkResponse(one, { status: 200, headers: {} }, body),
            ]);
          }
          return filesOf(draftFromOpenApi(spec, { project: true }), LAYOUT);
        });
      },
    ),
    RUNS,
  );
});

Deno.test("a damaged descriptor set gives a Problem or a result, never a crash", async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(LAB_DESCRIPTORS.length - 1), fc.nat(255), (at, byte) =>
      onlyProblems(() => {
        const root = decodeDescriptorSet(Uint8Array.from(LAB_DESCRIPTORS).with(at, byte), "lab.protoset");
        filesOf(draftFromGrpc(methodsOf(root), { key: "proto", path: "lab.protoset" }), LAYOUT);
      })),
    RUNS,
  );
});
