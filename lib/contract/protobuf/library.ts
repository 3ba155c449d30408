/** protobufjs with the two extensions that we use. This is the only module that imports it. */
import protobuf from "protobufjs";
import descriptor from "protobufjs/ext/descriptor.js";
import protojson from "protobufjs/ext/protojson.js";

export { descriptor, protobuf, protojson };
export type { Enum, Field, Method, NamespaceBase, Root, Type } from "protobufjs";
