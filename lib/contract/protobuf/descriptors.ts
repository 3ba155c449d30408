/** The services of a descriptor set or of `.proto` source. */
import { messageOf, problem, type Span } from "../../core/diagnostic.ts";
import { decodeSource, readBytes } from "../../core/files.ts";
import { displayPath, extname, resolve } from "../../core/path.ts";
import { descriptor, type NamespaceBase, protobuf, type Root, type Type } from "./library.ts";
import { parseProto } from "./source.ts";

export interface RpcMethod {
  /** Such as `shop.v1.Payments/Charge`. */
  name: string;
  request: Type;
  response: Type;
  /** Which sides send a stream. */
  streams: "neither" | "server" | "client" | "both";
  description?: string;
}

export function repliesWithStream({ streams }: RpcMethod): boolean {
  return streams === "server" || streams === "both";
}

/** Methods by name, in the order declared. */
export type RpcMethods = ReadonlyMap<string, RpcMethod>;

export function methodsOf(root: Root): RpcMethods {
  const methods = new Map<string, RpcMethod>();
  const visit = (space: NamespaceBase): void => {
    for (const method of space instanceof protobuf.Service ? space.methodsArray : []) {
      const name = `${space.fullName.slice(1)}/${method.name}`;
      const {
        requestStream: sends,
        responseStream: receives,
        resolvedRequestType: request,
        resolvedResponseType: response,
      } = method;
      if (!request || !response) throw problem("bad-proto", `the messages of ${name} are not declared`);
      methods.set(name, {
        name,
        request,
        response,
        streams: sends ? receives ? "both" : "client" : receives ? "server" : "neither",
        description: method.comment ?? undefined,
      });
    }
    for (const inner of space.nestedArray) if (inner instanceof protobuf.Namespace) visit(inner);
  };
  visit(root);
  return methods;
}

/**
 * Removes the declarations of custom options. They change nothing that we send or read, and they extend
 * `descriptor.proto`, which a set or a server often leaves out.
 */
function dropOptions(
  holder: { extension?: descriptor.IFieldDescriptorProto[] },
  messages: descriptor.IDescriptorProto[],
): void {
  holder.extension = holder.extension?.filter(({ extendee = "" }) =>
    !/^\.?google\.protobuf\.\w+Options$/.test(extendee)
  );
  for (const message of messages) dropOptions(message, message.nestedType ?? []);
}

/** Reads a binary `FileDescriptorSet`. `label` names it in errors, and `span` is where it was named. */
export function decodeDescriptorSet(bytes: Uint8Array, label: string, span?: Span): Root {
  const advice = "build it with: protoc --include_imports --descriptor_set_out=FILE";
  const refusal = (reason: string, cause?: unknown) =>
    problem("bad-descriptor-set", `${label} is not a usable descriptor set: ${reason}`, { span, advice, cause });
  const reader = protobuf.Reader.create(bytes);
  let set;
  try {
    set = descriptor.FileDescriptorSet.decode(reader) as unknown as descriptor.IFileDescriptorSet;
  } catch (cause) {
    throw refusal(`it is corrupt at byte ${reader.pos} of ${bytes.length} (${messageOf(cause)})`, cause);
  }
  if (set.file.length === 0) throw refusal("it describes no files");
  try {
    for (const file of set.file) dropOptions(file, file.messageType ?? []);
    return protobuf.Root.fromDescriptor(set);
  } catch (cause) {
    throw refusal(messageOf(cause), cause);
  }
}

/** Loads source when the name ends in `.proto`, else a descriptor set. `span` is where the file was named. */
export function loadMethods(path: string, span?: Span): RpcMethods {
  const bytes = readBytes(path, span);
  const isSource = extname(path) === ".proto";
  return methodsOf(
    isSource ? parseProto(decodeSource(resolve(path), bytes)) : decodeDescriptorSet(bytes, displayPath(path), span),
  );
}
