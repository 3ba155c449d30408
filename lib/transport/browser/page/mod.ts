/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/**
 * The script that runs in the page, in a world of its own that the page's scripts cannot see. Each part is sent as
 * its own source text, so it may import only types, and gets the parts before it as arguments.
 */
import type { PageApi } from "./protocol.ts";
import { acting } from "./acting.ts";
import { finding } from "./finding.ts";
import { hinting } from "./hinting.ts";
import { reading } from "./reading.ts";
import { semantics } from "./semantics.ts";

const PARTS = [semantics, finding, reading, acting, hinting] as const;

function assemble([semantics, finding, reading, acting, hinting]: typeof PARTS) {
  const dom = semantics();
  const find = finding(dom);
  const read = reading(dom, find);
  const act = acting(dom, find, read);
  const api: PageApi = { ...read.api, ...act.api, ...hinting(dom, find) };
  return {
    refs: find.refs,
    aimed: act.aimed,
    async call(name: keyof PageApi, args: unknown[]) {
      try {
        return { value: await (api[name] as (...args: unknown[]) => unknown)(...args) };
      } catch (thrown) {
        if (thrown instanceof Error) throw thrown;
        return thrown;
      }
    },
  };
}

export const PAGE_SCRIPT: string = `void (globalThis.aat ??= (${assemble})([${PARTS.join(",")}]))`;
