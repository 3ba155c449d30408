/** What a project adds to the pages: its visualizers and its contract. A project that does not load adds nothing. */
import { collecting, type Diagnostic, Problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import type { Extras } from "../../report/pages/views/batch.ts";
import type { Descriptions } from "../../suites/graph/check/mod.ts";
import { findManifest, readVisualizers } from "../../suites/graph/project/mod.ts";

/** The web UI asks again with every page, so each fault is shown once. */
const shownMessages = new Set<string>();

/** `explicit` is the manifest that the user named, if any. */
export function extrasOf(explicit: string | undefined, warn: (warnings: readonly Diagnostic[]) => void): Extras {
  const manifest = collecting([], () => findManifest(explicit));
  if (!manifest) return { visualizers: [] };
  const problems: Diagnostic[] = [];
  const listed = manifest.visualizers ? readVisualizers(manifest.visualizers, problems) : [];
  const visualizers = listed.flatMap(({ id, name = id, file, match }) =>
    collecting(problems, () => ({ id, name, match, html: readSource(file).text })) ?? []
  );
  const fresh = problems.filter(({ message }) => !shownMessages.has(message));
  for (const { message } of fresh) shownMessages.add(message);
  warn(fresh.map((found) => ({ ...found, severity: "warning" })));
  let descriptions: Descriptions | undefined;
  return {
    visualizers,
    async coverage(steps) {
      const [{ Descriptions }, { loadProject }, { coverageOf }] = await Promise.all([
        import("../../suites/graph/check/mod.ts"),
        import("../../suites/graph/check/mod.ts"),
        import("../../report/coverage/measure.ts"),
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
