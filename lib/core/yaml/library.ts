/** js-yaml, behind a call, so that the build can put off starting it until a file needs the full parser. */
import * as jsYaml from "js-yaml";

export const library = (): typeof jsYaml => jsYaml;
