/** What a run has learnt of the server's habits. It outlives each sequence, and grows only with the size of the API. */
import type { Endpoint, Resource } from "../map/endpoint.ts";

export interface ResourceLessons {
  /** Fields that changed between two reads with no write between them. */
  volatile: Set<string>;
  /** For a field, up to two different values that it held as the client wrote it. Two show that the client decides it. */
  stored: Map<string, Set<string>>;
  /** Fields in which made-up text came back as something else, as when only the digits of a phone number are kept. */
  rewritten: Set<string>;
  /** The field that held the key of the last one that was read. A create's answer may have no body to show it. */
  keyField?: string;
  /** The fields of a create whose values became its key. */
  keyFields: Set<string>;
  /** One has been read at its own path. */
  isReadable: boolean;
}

export interface EndpointLessons {
  calls: number;
  accepted: number;
  lastStatus?: number;
  /** Whether it answered a call with no credential, once that has been tried. */
  isOpen?: boolean;
  /** A list that has shown something that the run made. */
  hasListed?: boolean;
  /** Why it is called no more. */
  barred?: string;
}

export class Lessons {
  /** The longest that a read has been seen to trail a write. */
  lagMs = 0;
  /** The refusals that the description does not list, such as `getPet 403`. */
  readonly unlistedRefusals = new Set<string>();
  readonly stranger = { calls: 0, unauthorized: 0 };
  #resources = new Map<Resource, ResourceLessons>();
  #endpoints = new Map<Endpoint, EndpointLessons>();

  ofResource(resource: Resource): ResourceLessons {
    const known = this.#resources.get(resource) ??
      { volatile: new Set(), stored: new Map(), rewritten: new Set(), keyFields: new Set(), isReadable: false };
    this.#resources.set(resource, known);
    return known;
  }

  of(endpoint: Endpoint): EndpointLessons {
    const known = this.#endpoints.get(endpoint) ?? { calls: 0, accepted: 0 };
    this.#endpoints.set(endpoint, known);
    return known;
  }
}
