/** Warns of files that a run opens only when it needs them. They may be made later, or exist on another machine. */
import { type Diagnostic, type Span, warning } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { displayPath } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { Environment } from "../../../environment/file.ts";
import type { Template } from "../format/template.ts";
import { pathFrom } from "../project/files.ts";

/** `name` is relative to the file that `span` is in. */
function checkFile(what: string, name: string | undefined, span: Span | undefined): Diagnostic[] {
  if (!name || !span) return [];
  const path = pathFrom(span, name);
  const kind = kindOf(path);
  if (kind === "file") return [];
  return [
    warning("file-not-found", `the ${what} ${displayPath(path)} ${kind ? "is a folder" : "does not exist"}`, span),
  ];
}

/** A name with a placeholder is known only to a run. */
export function checkUploads({ request }: Template): Diagnostic[] {
  const parts = Object.values(request.multipart ?? {}).flat().map((holder) => ({ holder, what: "multipart file" }));
  return [...parts, { holder: request, what: "file" }].flatMap(({ holder, what }) => {
    const isFixed = holder.file?.parts.every((part) => typeof part === "string");
    return isFixed ? checkFile(what, holder.file?.text, spanOf(holder, "file")) : [];
  });
}

export function checkTlsFiles({ tls, grpc }: Environment): Diagnostic[] {
  return [tls, grpc?.tls].flatMap((settings) =>
    (["caFile", "certFile", "keyFile"] as const).flatMap((key) =>
      checkFile(key, settings?.[key], spanOf(settings, key))
    )
  );
}
