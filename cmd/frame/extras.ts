/** What a project adds to the pages: its visualizers and its contract. A project that does not load adds nothing. */
import { collecting, Problem } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import type { Extras } from "../../lib/report/pages/views/batch.ts";
import { readVisualizers } from "../../lib/suites/graph/project/files.ts";
import { findManifest } from "../../lib/suites/graph/project/manifest.ts";

export function extrasOf(explicit: string | undefined): Extras {
  const manifest = collecting([], () => findManifest(explicit));
  if (!manifest) return { visualizers: [] };
  const listed = manifest.visualizers ? readVisualizers(manifest.visualizers, []) : [];
  let contract: ReturnType<typeof import("../coverage.ts").contractOf> | undefined;
  return {
    visualizers: listed.flatMap(({ id, name = id, file, match }) =>
      collecting([], () => ({ id, name, match, html: readSource(file).text })) ?? []
    ),
    async coverage(steps) {
      const [{ contractOf }, { coverageOf }] = await Promise.all([
        import("../coverage.ts"),
        import("../../lib/report/coverage/measure.ts"),
      ]);
      try {
        const { specs, rpcs } = await (contract ??= contractOf(manifest.path));
        return coverageOf(steps, specs.flatMap(({ operations }) => operations), rpcs);
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
      }
    },
  };
}
