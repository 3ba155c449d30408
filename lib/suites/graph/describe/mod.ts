/** Describes a project and its file formats: docs, outlines and JSON Schemas. */
export { FILE_KINDS } from "../format/kinds.ts";
export {
  fileSchema,
  KIND_NAMES,
  patternsOf,
  pointedAtSchemas,
  SCHEMA_FOLDER,
  writeSchemas,
} from "../format/schemas.ts";
export { DOCS_SIGNATURE, examplesOf, nodeBlocks, nodeNotes, singlePage, splitPages } from "./docs.ts";
export { inlineText, list, page, table, titled } from "./markdown.ts";
export { outlineOf } from "./plans.ts";
export { primer } from "./primer.ts";
export { dataLinks, sortedNodes, tokenLinks } from "./relations.ts";
