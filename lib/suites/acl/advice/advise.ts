/** The requests of an agent session that ask a provider about the page. Neither acts on it. */
import type { Output } from "../surface/surface.ts";
import { learnCredential } from "../provider/connection.ts";
import { audit, type AuditRequest } from "./audit.ts";
import { ground, type GroundRequest } from "./ground.ts";
import type { Sitting } from "./sitting.ts";

/** The command reads the configuration and the credential, since the session's process may have neither. */
export type AdviceRequest = (GroundRequest | AuditRequest) & { observation: number };

export function advise(request: AdviceRequest, sitting: Sitting): Promise<Output> {
  learnCredential(request.config.provider, sitting.surface.artifacts.redactor.secrets);
  return request.kind === "ground" ? ground(request, sitting) : audit(request, sitting);
}
