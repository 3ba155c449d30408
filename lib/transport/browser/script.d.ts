/** Stands in for `page/mod.ts` when our own code is checked, so that DOM types stay in that folder. */
export declare const PAGE_SCRIPT: string;
