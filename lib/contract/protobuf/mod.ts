/** Protocol buffers: descriptors, and messages as JSON. Import this module lazily, since it loads protobufjs. */
export { decodeMessage } from "./decode.ts";
export {
  decodeDescriptorSet,
  loadMethods,
  methodsOf,
  repliesWithStream,
  type RpcMethod,
  type RpcMethods,
} from "./descriptors.ts";
export { statusDetails } from "./details.ts";
export { encodeMessage } from "./encode.ts";
export { fieldNamed, fieldSlot, is64Bit, jsonName, mayBeAbsent, messageSlot, type Slot } from "./slot.ts";
export { parseProto } from "./source.ts";
