/** What a worker says that it can run. It helps to place scenarios, and proves nothing. */
import { anyObject, exactly, type Infer, listOf, string } from "../../../core/shape/mod.ts";
import { object, taggedBy } from "../suite/tagged.ts";
import { lanes } from "./fields.ts";

export const INVENTORY_PROTOCOL = "a3s.test.worker-capabilities/2";

const OFFER = taggedBy("surface", "surface", {
  web: { execution: exactly("headless"), browser: anyObject },
  gui: { desktop: anyObject },
  tui: { terminal: anyObject },
});
export type Offer = Infer<typeof OFFER>;

export const INVENTORY = object("an inventory", {
  protocol: exactly(INVENTORY_PROTOCOL),
  runtime: object("a runtime", {
    implementation: string,
    version: string,
    operating_system: string,
    architecture: string,
  }),
  max_parallel_scenarios: lanes,
  surfaces: listOf(OFFER),
});
export type Inventory = Infer<typeof INVENTORY>;

/** Stands for what the worker's desktop permits. Nothing if it has no desktop. */
export function hostPermissionDigest({ surfaces }: Inventory): string | undefined {
  const digest = surfaces.find((offer) => offer.surface === "gui")?.desktop.host_permission_digest;
  return typeof digest === "string" ? digest : undefined;
}
