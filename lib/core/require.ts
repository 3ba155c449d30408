/**
 * Gives bundled CommonJS packages the `require` with which they load Node's own modules. Import it before such a package.
 * The bundler could supply one, but would then load `node:module` for every command, which takes a fifth of a short run.
 */
import { createRequire } from "node:module";

Object.assign(globalThis, { require: createRequire(import.meta.url) });
