/** An operation, in one form for Swagger 2.0 and OpenAPI 3. Each part is read when it is first asked for. */
import type { Json } from "../../core/json.ts";
import { preferredMedia } from "./media.ts";
import type { SpecNode } from "./node.ts";
import { type Server, serversAt } from "./servers.ts";
import { swaggerBody, swaggerContent, swaggerStyle } from "./swagger.ts";

export interface Parameter {
  name: string;
  in: "path" | "query" | "header" | "cookie";
  required: boolean;
  description?: string;
  schema: SpecNode;
  /** OpenAPI 3's `style`, defaults applied. Swagger's `tsv` reads as `tabDelimited`. */
  style: string;
  explode: boolean;
  allowReserved: boolean;
  /** Set when the value is sent serialised, as with `content: {application/json: …}`. */
  mediaType?: string;
  example?: Json;
}

export interface Media {
  /** As declared, so perhaps a range such as `image/*`. */
  type: string;
  /** `schema.exists` is false when none is declared. */
  schema: SpecNode;
  example?: Json;
}

export interface RequestBody {
  required: boolean;
  content: Media[];
}

export interface DeclaredResponse {
  /** `200`, `2XX` or `default`. */
  status: string;
  description?: string;
  content: Media[];
  /** For its `headers` and `links`. */
  node: SpecNode;
}

const LOCATIONS = ["path", "query", "header", "cookie"];

function exampleAt(node: SpecNode): Json | undefined {
  const named = node.get("examples").entries()[0]?.[1];
  return node.raw("example") ?? node.raw("x-example") ?? named?.follow().raw("value");
}

function contentAt(node: SpecNode): Media[] {
  return node.get("content").entries().map(([type, media]) => ({
    type,
    schema: media.get("schema"),
    get example() {
      return exampleAt(media);
    },
  }));
}

function parameterAt(node: SpecNode): Parameter {
  const location = node.text("in") as Parameter["in"];
  const [media] = contentAt(node);
  const style = node.text("style") ?? (location === "query" || location === "cookie" ? "form" : "simple");
  const isSwagger = node.file.dialect === "2.0";
  return {
    name: node.text("name") ?? "",
    in: location,
    required: location === "path" || node.flag("required"),
    description: node.text("description"),
    schema: media?.schema ?? (isSwagger && !node.get("schema").exists ? node : node.get("schema")),
    ...isSwagger
      ? swaggerStyle(node, style)
      : { style, explode: node.get("explode").exists ? node.flag("explode") : style === "form" },
    allowReserved: node.flag("allowReserved"),
    mediaType: media?.type,
    get example() {
      return exampleAt(node);
    },
  };
}

export class Operation {
  /** The `operationId`, which is optional. */
  readonly id?: string;
  #parameters?: Parameter[];
  #body?: { value?: RequestBody };
  #responses?: DeclaredResponse[];

  /** @param method In upper case. */
  constructor(
    readonly method: string,
    readonly path: string,
    readonly node: SpecNode,
    private readonly pathItem: SpecNode,
    private readonly root: SpecNode,
  ) {
    this.id = node.text("operationId") || undefined;
  }

  /** Such as `GET /pets/{id}`. */
  get route(): string {
    return `${this.method} ${this.path}`;
  }

  get summary(): string | undefined {
    return this.node.text("summary") ?? this.description?.trim().split("\n")[0];
  }

  get description(): string | undefined {
    return this.node.text("description");
  }

  get tags(): string[] {
    return this.node.texts("tags");
  }

  get deprecated(): boolean {
    return this.node.flag("deprecated");
  }

  /** The operation's own, else its path's, else the description's. */
  get servers(): Server[] {
    return [this.node, this.pathItem, this.root].map(serversAt).find((servers) => servers.length > 0) ?? [];
  }

  /** Alternatives, each the names of schemes that apply together. */
  get security(): string[][] {
    const holder = this.node.get("security").exists ? this.node : this.root;
    return holder.get("security").items().map((choice) => choice.entries().map(([name]) => name));
  }

  /** Everything that a check of this operation can reach starts at these. */
  get parts(): SpecNode[] {
    return [this.node, this.pathItem.get("parameters")];
  }

  /** The path's parameters and the operation's, the latter winning. */
  get parameters(): Parameter[] {
    return this.#parameters ??= this.#declared().filter((node) => LOCATIONS.includes(node.text("in") ?? ""))
      .map(parameterAt);
  }

  get body(): RequestBody | undefined {
    if (!this.#body) {
      const node = this.node.get("requestBody").follow();
      const value = node.exists ? { required: node.flag("required"), content: contentAt(node) } : undefined;
      this.#body = { value: this.#isSwagger ? swaggerBody(this.#declared(), this.#types("consumes")) : value };
    }
    return this.#body.value;
  }

  get responses(): DeclaredResponse[] {
    return this.#responses ??= this.node.get("responses").entries().filter(([key]) => !key.startsWith("x-"))
      .map(([key, written]) => {
        const node = written.follow();
        const content = this.#isSwagger ? swaggerContent(node, this.#types("produces")) : contentAt(node);
        return {
          status: key === "default" ? key : key.toUpperCase(),
          description: node.text("description"),
          content,
          node,
        };
      });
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

  #types(key: string): string[] {
    return (this.node.get(key).exists ? this.node : this.root).texts(key);
  }

  #declared(): SpecNode[] {
    const all = [this.pathItem, this.node].flatMap((holder) => holder.get("parameters").items());
    const followed = all.map((node) => node.follow());
    return [...new Map(followed.map((node) => [`${node.text("in")} ${node.text("name")}`, node])).values()];
  }
}

/** Which of an operation's response keys covers a status. */
export function documentedAs(keys: readonly string[], status: number): string | undefined {
  return [String(status), `${Math.floor(status / 100)}XX`, "default"].find((key) => keys.includes(key));
}
