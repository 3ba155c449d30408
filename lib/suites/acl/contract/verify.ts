/** The `verify_contract` step. */
import { problem } from "../../../core/diagnostic.ts";
import { counted } from "../../../core/text.ts";
import { PageBridge } from "../context/bridge.ts";
import { Mismatch, type Output, output, type Surface } from "../surface/surface.ts";
import { WebSurface } from "../web/surface.ts";
import { compare, type Report } from "./compare.ts";
import { contractFor, variantFor, type Verification } from "./load.ts";

const MOST_LISTED = 10;

function findingLines({ findings }: Report): string[] {
  const isBlocking = ({ severity }: Report["findings"][number]): boolean => severity === "blocking";
  const ordered = [...findings.filter(isBlocking), ...findings.filter((one) => !isBlocking(one))];
  const lines = ordered.slice(0, MOST_LISTED).map(({ severity, message }) => `${severity}: ${message}`);
  return findings.length > MOST_LISTED ? [...lines, `and ${findings.length - MOST_LISTED} more`] : lines;
}

/** It looks once. `notes` are the findings that do not fail the step. */
export async function verifyContract(
  action: Verification,
  { file, surface, signal }: { file: string; surface: Surface; signal: AbortSignal },
): Promise<{ output: Output; notes: string[] }> {
  if (!(surface instanceof WebSurface)) {
    throw problem("test.contract.surface_unsupported", "a contract is verified only on the web surface");
  }
  const { contract } = contractFor(action, file);
  const variant = variantFor(action, contract);
  const report = await surface.during(signal, async () => {
    const bridge = await PageBridge.find(surface.browser.tab);
    const compared = compare(contract, variant, await bridge?.wholeSnapshot({ detail: "summary", ui: false }));
    // The overlay only shows the findings. The verdict stands whether or not it takes them.
    await bridge?.reportQuality(surface.artifacts.redactor.record(compared)).catch(() => false);
    return compared;
  });
  const { outcome, findings } = report;
  const subject = `the contract "${contract.name}" (${variant.id})`;
  const data: object = report;
  if (outcome === "inconclusive") {
    throw new Mismatch("inconclusive", `${subject} cannot be verified: ${findings[0].message}`, data, "contract");
  }
  if (outcome === "failed") {
    throw new Mismatch(
      "mismatch",
      [`the page breaks ${subject}`, ...findingLines(report)].join("\n"),
      data,
      "contract",
    );
  }
  const advice = findings.length > 0 ? `, with ${counted(findings.length, "finding")}` : "";
  return { output: output(`${subject} holds${advice}`, report), notes: findingLines(report) };
}
