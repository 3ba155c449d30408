/** The streams that one running plan has open. */
import { problem } from "../../../core/diagnostic.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Run } from "../../../run/run.ts";
import type { Response, Send } from "../../../transport/message.ts";
import type { GrpcOpening } from "../../../transport/stream/grpc.ts";
import type { Stream } from "../../../transport/stream/stream.ts";

export class Streams {
  /** By the id that its `connect` step has in the record. */
  #open = new Map<string, Stream>();

  constructor(readonly run: Run) {}

  /** Carries a request for a stream, and keeps the stream that it opens. */
  carrier({ stepId, fuzz }: StepRecord, grpc: GrpcOpening | undefined): Send {
    return async (request, context) => {
      const { openStream } = await import("../../../transport/stream/open.ts");
      const { response, stream } = await openStream(request, context, grpc);
      // No step reads the stream of a fuzz case.
      if (fuzz) await stream?.close();
      else if (stream) await this.#keep(stepId, stream);
      return response;
    };
  }

  /** In a replay no carrier is called, so the stream that a response opened comes from the recording. */
  async keepRecorded(stepId: string, response: Response): Promise<void> {
    const recorded = response.stream && this.run.recordedStream?.(stepId);
    if (recorded) await this.#keep(stepId, recorded);
  }

  get(stepId: string): Stream {
    const stream = this.#open.get(stepId);
    if (stream) return stream;
    throw problem("no-stream", `step "${stepId}" was refused, so it has no stream`);
  }

  async closeAll(): Promise<void> {
    const streams = [...this.#open.values()];
    this.#open.clear();
    await Promise.all(streams.map((stream) => stream.close()));
  }

  async #keep(stepId: string, stream: Stream): Promise<void> {
    // What is deferred runs newest first, so the streams close before the plan's cleanup.
    if (this.#open.size === 0) this.run.defer(() => this.closeAll());
    const ofEarlierTry = this.#open.get(stepId);
    this.#open.set(stepId, stream);
    await ofEarlierTry?.close();
  }
}
