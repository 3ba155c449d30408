/** What the pages are told of a SpecTest suite, of an update to it, and of a job. */

export interface SuiteView {
  servers: string[];
  scenarios: { id: string; name: string; steps: number; skip?: string }[];
  /** For each operation, the ids of the scenarios that call it. */
  coverage: { operation: string; callers: string[] }[];
}

export interface PreviewView {
  diff: Record<"added" | "changed" | "removed" | "restored", string[]> & { requirements_changed: boolean };
  planned_actions: string[];
}

export interface JobError {
  code: string;
  message: string;
  retryable: boolean;
}

export interface SuiteJob {
  id: string;
  kind: "run" | "update";
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  started_at: string;
  finished_at?: string;
  events: { at: string; message: string }[];
  result?: object;
  error?: JobError;
}
