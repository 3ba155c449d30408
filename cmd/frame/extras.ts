/** What a project adds to the pages: its visualizers and its contract. A project that does not load adds nothing. */
import { collecting, type Diagnostic, Problem } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import type { Extras } from "../../lib/report/pages/views/batch.ts";
import type { Descriptions } from "../../lib/suites/graph/contract/descriptions.ts";
import { readVisualizers } from "../../lib/suites/graph/project/files.ts";
import { findManifest } from "../../lib/suites/graph/project/manifest.ts";
import { showWarnings } from "./dispatch.ts";

/** The web UI asks again with every page, so each fault is shown once. */
const told = new Set<string>();

export function extrasOf(explicit: string | undefined): Extras {
  const manifest = collecting([], () => findManifest(explicit));
  if (!manifest) return { visualizers: [] };
  const problems: Diagnostic[] = [];
  const listed = manifest.visualizers ? readVisualizers(manifest.visualizers, problems) : [];
  const visualizers = listed.flatMap(({ id, name = id, file, match }) =>
    collecting(problems, () => ({ id, name, match, html: readSource(file).text })) ?? []
  );
  const untold = problems.filter(({ message }) => !told.has(message) && told.add(message));
  showWarnings(untold.map((found) => ({ ...found, severity: "warning" })));
  let descriptions: Descriptions | undefined;
  return {
    visualizers,
    async coverage(steps) {
      const [{ Descriptions }, { loadProject }, { coverageOf }] = await Promise.all([
        import("../../lib/suites/graph/contract/descriptions.ts"),
        import("../../lib/suites/graph/project/project.ts"),
        import("../../lib/report/coverage/measure.ts"),
      ]);
      try {
        descriptions ??= new Descriptions(loadProject({ manifest: manifest.path }));
        const { operations, rpcs } = await descriptions.everyCall();
        return coverageOf(steps, operations, rpcs);
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
      }
    },
  };
}
