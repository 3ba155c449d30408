/** A Model Context Protocol server. It knows the protocol only: what it serves is an {@link Offer}. */
export * from "./offer.ts";
export { McpServer } from "./server.ts";
export { serveStdio } from "./stdio.ts";
