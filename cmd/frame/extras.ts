/** What a project adds to the pages: its visualizers and its contract. A project that does not load adds nothing. */
import { collecting, Problem } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import type { Extras } from "../../lib/report/pages/views/batch.ts";
import type { Descriptions } from "../../lib/suites/graph/contract/descriptions.ts";
import { readVisualizers } from "../../lib/suites/graph/project/files.ts";
import { findManifest } from "../../lib/suites/graph/project/manifest.ts";

export function extrasOf(explicit: string | undefined): Extras {
  const manifest = collecting([], () => findManifest(explicit));
  if (!manifest) return { visualizers: [] };
  const listed = manifest.visualizers ? readVisualizers(manifest.visualizers, []) : [];
  let descriptions: Descriptions | undefined;
  return {
    visualizers: listed.flatMap(({ id, name = id, file, match }) =>
      collecting([], () => ({ id, name, match, html: readSource(file).text })) ?? []
    ),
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
