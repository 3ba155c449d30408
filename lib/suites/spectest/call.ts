/** The parts of a step's `call`. */

export interface CallParts {
  method: string;
  /** All that follows the method. */
  address: string;
  alias?: string;
  /** The address without its alias. */
  path: string;
}

/** Reads `POST {shop}/orders`. The method defaults to GET. */
export function splitCall(call: string): CallParts {
  const text = call.trim();
  const method = /^[A-Za-z]+(?=\s)/.exec(text)?.[0];
  const address = method === undefined ? text : text.slice(method.length).trimStart();
  const alias = /^\{([^{}]+)\}/.exec(address)?.[1];
  const path = alias === undefined ? address : address.slice(`{${alias}}`.length);
  return { method: method?.toUpperCase() ?? "GET", address, alias, path };
}
