export * from "./command.ts";
export * from "./folder.ts";
export * from "./server.ts";
