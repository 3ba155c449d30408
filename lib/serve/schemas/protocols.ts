/**
 * What the four `schema` commands of distributed runs print: a protocol, what always holds in it, and its JSON Schemas.
 */
import { DIALECT, type Shape } from "../../core/shape/mod.ts";
import { ANALYSIS, DISTRIBUTED_PROTOCOL, PLAN } from "../../suites/acl/distributed/formats.ts";
import { ARTIFACT_REQUEST, ARTIFACT_RESPONSE } from "../../suites/acl/remote/artifacts.ts";
import { ARTIFACTS_DESCRIPTOR, ARTIFACTS_PROTOCOL } from "../../suites/acl/remote/artifacts.ts";
import { INVENTORY, INVENTORY_PROTOCOL } from "../../suites/acl/remote/inventory.ts";
import { JOB_REQUEST, JOB_RESPONSE, JOBS_PROTOCOL, WORKER_DESCRIPTOR } from "../../suites/acl/remote/jobs.ts";

function schemaOf(shape: Shape<unknown>): object {
  return { $schema: DIALECT, ...shape.schema() };
}

export const PROTOCOL_SCHEMAS = {
  inventory: () => ({
    protocol: INVENTORY_PROTOCOL,
    authority: "scheduling_evidence",
    invariants: {
      self_reported: true,
      authenticated: false,
      authorizes_execution: false,
      web_executable_probe_required: true,
      compiled_tui_projection_required: true,
      gui_host_probe_required: true,
      gui_host_permissions_explicit: true,
      gui_desktop_exclusive: true,
      external_image_identity_required: true,
    },
    inventory_schema: schemaOf(INVENTORY),
  }),
  jobs: () => ({
    protocol: JOBS_PROTOCOL,
    invariants: {
      transport_authentication_required: true,
      tls_termination_external: true,
      external_image_identity_required: true,
      request_cannot_select_executables: true,
      request_cannot_select_applications: true,
      exact_host_permission_binding: true,
      deadline_and_lease_required: true,
      idempotent_dispatch_required: true,
      scenario_selection_digest_bound: true,
      transports_artifacts: false,
    },
    request_schema: schemaOf(JOB_REQUEST),
    response_schema: schemaOf(JOB_RESPONSE),
    descriptor_schema: schemaOf(WORKER_DESCRIPTOR),
  }),
  artifacts: () => ({
    protocol: ARTIFACTS_PROTOCOL,
    invariants: {
      transport_authentication_required: true,
      deployment_owned_retention: true,
      digest_bound_reads: true,
      bounded_pagination: true,
      bounded_chunks: true,
      no_arbitrary_paths: true,
      transports_artifacts: true,
    },
    request_schema: schemaOf(ARTIFACT_REQUEST),
    response_schema: schemaOf(ARTIFACT_RESPONSE),
    descriptor_schema: schemaOf(ARTIFACTS_DESCRIPTOR),
  }),
  distributed: () => ({
    protocol: DISTRIBUTED_PROTOCOL,
    invariants: {
      deterministic_sharding: true,
      exact_worker_identity_binding: true,
      exact_host_permission_binding: true,
      exclusive_gui_workers: true,
      exact_scenario_selection: true,
      digest_bound_plan: true,
      accountable_quarantine: true,
      infrastructure_failures_never_quarantined: true,
      bounded_history: true,
    },
    plan_schema: schemaOf(PLAN),
    analysis_schema: schemaOf(ANALYSIS),
  }),
};
