/** Metadata as text: keys in lower case, and the value of a `-bin` key in base64. */
import { Metadata } from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import { problem } from "../../core/diagnostic.ts";

export function toMetadata(pairs: Iterable<readonly [string, string]>): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of pairs) {
    const key = name.toLowerCase();
    const isBinary = key.endsWith("-bin");
    const refusal = (why: string) => problem("bad-metadata", `the metadata "${key}" cannot be sent: ${why}`);
    if (!/^[\w.-]+$/.test(key)) throw refusal(`a key holds only letters, digits, "_", "." and "-"`);
    if (isBinary && !/^[\w+/-]*={0,2}$/.test(value)) throw refusal("the value of a -bin key must be base64");
    if (!/^[ -~]*$/.test(value)) {
      throw refusal("its value must be printable ASCII; a key that ends in -bin takes base64");
    }
    metadata.add(key, isBinary ? Buffer.from(value, "base64") : value);
  }
  return metadata;
}

export function fromMetadata(metadata: Metadata): Record<string, string> {
  const text = (value: string | Buffer) => typeof value === "string" ? value : value.toString("base64");
  return Object.fromEntries(
    Object.entries(metadata.toJSON()).map(([key, values]) => [key, values.map(text).join(", ")]),
  );
}
