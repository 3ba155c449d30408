/** An operation, in one form for Swagger 2.0 and OpenAPI 3. Each part is read when it is first asked for. */
import { preferredMedia } from "./media.ts";
import type { SpecNode } from "./node.ts";
import { contentAt, type DeclaredResponse, LOCATIONS, type Parameter, parameterAt, type RequestBody } from "./parts.ts";
import { type Server, serversAt } from "./servers.ts";
import { swaggerBody, swaggerContent } from "./swagger.ts";

/** One way to be let in: the schemes that apply together, each with the scopes that it needs. */
export type SecurityRequirement = Map<string, string[]>;

export class Operation {
  /** The `operationId`, which is optional. */
  readonly id?: string;
  /** Where the operation is spelled out, which may be behind a `$ref`. */
  readonly node: SpecNode;
  #servers?: Server[];
  #parameters?: Parameter[];
  #body?: { value?: RequestBody };
  #responses?: DeclaredResponse[];

  /** @param method As it is sent. */
  constructor(
    readonly method: string,
    readonly path: string,
    readonly written: SpecNode,
    private readonly pathItem: SpecNode,
    private readonly root: SpecNode,
  ) {
    this.node = written.follow();
    this.id = this.#text("operationId") || undefined;
  }

  /** Such as `GET /pets/{id}`. */
  get route(): string {
    return `${this.method} ${this.path}`;
  }

  get summary(): string | undefined {
    return this.#text("summary") ?? this.description?.trim().split("\n")[0];
  }

  get description(): string | undefined {
    return this.#text("description");
  }

  get tags(): string[] {
    return (this.written.get("tags").exists ? this.written : this.node).texts("tags");
  }

  get deprecated(): boolean {
    return this.written.field("deprecated").value === true;
  }

  /** The operation's own, else its path's, else the description's. */
  get servers(): Server[] {
    const places = [this.written, this.pathItem, this.root];
    return this.#servers ??= places.map(serversAt).find((servers) => servers.length > 0) ?? [];
  }

  /** Alternatives, of which any one will do. An empty one lets anybody in. */
  get securityRequirements(): SecurityRequirement[] {
    const own = this.written.field("security");
    return (own.exists ? own : this.root.get("security")).follow().items().map((written) => {
      const choice = written.follow();
      return new Map(choice.entries().map(([name]) => [name, choice.texts(name)]));
    });
  }

  /** Whether the operation itself says that it takes no credential, as `security: []` does. */
  get isPublic(): boolean {
    return this.written.field("security").exists && this.securityRequirements.every(({ size }) => size === 0);
  }

  /** The names of the schemes in each of {@link securityRequirements}. */
  get security(): string[][] {
    return this.securityRequirements.map((requirement) => [...requirement.keys()]);
  }

  /** Everything that a check of this operation can reach starts at these. */
  get parts(): SpecNode[] {
    const own = ["parameters", "requestBody"].map((key) => this.written.field(key));
    const responses = this.#writtenResponses().map(([, response]) => response);
    return [...own, ...responses, this.pathItem.field("parameters")];
  }

  /** The path's parameters and the operation's, the latter winning. */
  get parameters(): Parameter[] {
    return this.#parameters ??= this.#parameterNodes().flatMap((node) => {
      const location = LOCATIONS.find((one) => one === node.text("in"));
      return location ? [parameterAt(node, node.text("name") ?? "", location)] : [];
    });
  }

  get body(): RequestBody | undefined {
    this.#body ??= { value: this.#readBody() };
    return this.#body.value;
  }

  get responses(): DeclaredResponse[] {
    return this.#responses ??= this.#writtenResponses().map(([key, node]) => this.#readResponse(key, node.follow()));
  }

  /** The response that documents a status: by its code, else by its class, else `default`. */
  responseFor(status: number): DeclaredResponse | undefined {
    const key = documentedAs(this.responses.map((response) => response.status), status);
    return this.responses.find((response) => response.status === key);
  }

  /** The first 2xx response that has a schema, else the first 2xx, else `default`. */
  get success(): DeclaredResponse | undefined {
    const successes = this.responses.filter((response) => response.status.startsWith("2"));
    return successes.find((response) => preferredMedia(response.content)?.schema.exists) ?? successes[0] ??
      this.responses.find((response) => response.status === "default");
  }

  get #isSwagger(): boolean {
    return this.node.file.dialect === "2.0";
  }

  #text(key: string): string | undefined {
    return this.written.text(key) ?? this.node.text(key);
  }

  /** Swagger's `consumes` or `produces`. */
  #mediaTypes(key: string): string[] {
    return (this.node.get(key).exists ? this.node : this.root).texts(key);
  }

  #parameterNodes(): SpecNode[] {
    const lists = [this.pathItem, this.written].map((holder) => holder.field("parameters").follow());
    const nodes = lists.flatMap((list) => list.items()).map((node) => node.follow());
    return [...new Map(nodes.map((node) => [`${node.text("in")} ${node.text("name")}`, node])).values()];
  }

  #readBody(): RequestBody | undefined {
    if (this.#isSwagger) return swaggerBody(this.#parameterNodes(), this.#mediaTypes("consumes"));
    const node = this.written.field("requestBody").follow();
    return node.exists ? { required: node.flag("required"), content: contentAt(node) } : undefined;
  }

  #writtenResponses(): [string, SpecNode][] {
    return this.written.field("responses").fields().filter(([key]) => !key.startsWith("x-"));
  }

  #readResponse(key: string, node: SpecNode): DeclaredResponse {
    return {
      status: key === "default" ? key : key.toUpperCase(),
      description: node.text("description") ?? node.text("summary"),
      content: this.#isSwagger ? swaggerContent(node, this.#mediaTypes("produces")) : contentAt(node),
      headers: node.get("headers").fields().map(([name, header]) => parameterAt(header.follow(), name, "header")),
      node,
    };
  }
}

/** Which of an operation's response keys covers a status. */
export function documentedAs(keys: readonly string[], status: number): string | undefined {
  return [String(status), `${Math.floor(status / 100)}XX`, "default"].find((key) => keys.includes(key));
}
