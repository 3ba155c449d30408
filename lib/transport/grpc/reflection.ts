/** Asks a server for its own descriptors. */
import { descriptor, protobuf } from "../../contract/protobuf/library.ts";
import { methodsOf, parseProto } from "../../contract/protobuf/mod.ts";
import { problem } from "../../core/diagnostic.ts";
import { callGrpc, type GrpcCall } from "./call.ts";

/** The part of the reflection protocol that we use. It is the same in both of its versions. */
const protocol = (version: string) =>
  `syntax = "proto3"; package grpc.reflection.${version};
service ServerReflection { rpc ServerReflectionInfo(stream Question) returns (stream Answer); }
message Question { oneof about { string file = 3; string symbol = 4; string services = 7; } }
message Answer { Files files = 4; Services services = 6; Refusal refusal = 7; }
message Files { repeated bytes each = 1; }
message Services { message Service { string name = 1; } repeated Service each = 1; }
message Refusal { string message = 2; }`;

interface Answer {
  files?: { each: string[] };
  services?: { each: { name: string }[] };
  refusal?: { message: string };
}

type Connection = Omit<GrpcCall, "method" | "message" | "stream">;
type Ask = (question: Record<string, string>) => Promise<Answer>;

async function connect(connection: Connection): Promise<{ ask: Ask; services: string[] }> {
  for (const version of ["v1", "v1alpha"]) {
    const [method] = methodsOf(parseProto({ path: "<reflection>", text: protocol(version) })).values();
    const ask: Ask = async (question) => {
      const reply = await callGrpc({ ...connection, method, message: JSON.stringify(question), stream: { max: 1 } });
      const answer: Answer = JSON.parse(reply.body).messages[0] ?? {};
      // Servers often lack a file that only declares options. If a type was in it, loading the descriptors says so.
      const isMissingImport = question.file !== undefined && answer.refusal !== undefined;
      if (reply.code === "UNIMPLEMENTED" || isMissingImport || (reply.code === "OK" && !answer.refusal)) return answer;
      const reason = answer.refusal?.message ?? `${reply.code}: ${reply.message}`;
      throw problem("reflection-failed", `server reflection at ${connection.target} failed: ${reason}`, {
        kind: "runtime",
      });
    };
    const { services } = await ask({ services: "*" });
    if (services) return { ask, services: services.each.map(({ name }) => name) };
  }
  throw problem("no-reflection", `${connection.target} does not offer server reflection`, {
    advice: "give its .proto file or descriptor set with --proto",
  });
}

/** A binary `FileDescriptorSet` of every service that the server lists, with all their imports. */
export async function reflect(connection: Connection): Promise<Uint8Array> {
  const { ask, services } = await connect(connection);
  const files = new Map<string, Uint8Array>();
  const questions: Record<string, string>[] = services.filter((name) => !name.startsWith("grpc.reflection."))
    .map((symbol) => ({ symbol }));
  const asked = new Set<string>();
  for (const question of questions) {
    if (files.has(question.file)) continue;
    for (const encoded of (await ask(question)).files?.each ?? []) {
      const bytes = Uint8Array.fromBase64(encoded);
      const file = descriptor.FileDescriptorProto.decode(bytes) as unknown as { name: string; dependency: string[] };
      files.set(file.name, bytes);
      for (const name of file.dependency.filter((name) => !asked.has(name))) {
        asked.add(name);
        questions.push({ file: name });
      }
    }
  }
  // A set is its files, each as field 1 with a length: the tag 10.
  const set = protobuf.Writer.create();
  for (const bytes of files.values()) set.uint32(10).bytes(bytes);
  return set.finish();
}
