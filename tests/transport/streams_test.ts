// What a stream's bytes mean does not depend on where its chunks end.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { utf8 } from "../../lib/core/text.ts";
import { FrameReader } from "../../lib/transport/stream/frames.ts";
import { EventParser, NdjsonParser } from "../../lib/transport/stream/parsers.ts";

const SEEDED = { seed: 17, numRuns: 300 };
const cuts = fc.array(fc.nat());

function chunksOf(bytes, places) {
  const ends = [...places.map((place) => place % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

function parse(Parser, text, places = []) {
  const parser = new Parser();
  return [...chunksOf(utf8(text), places).flatMap((chunk) => [...parser.read(chunk)]), ...parser.finish()];
}

const event = (text, type = "message", id = undefined) => ({ type, id, text });

Deno.test("an event stream is read as the HTML standard says", () => {
  const cases = {
    "data: a\ndata:b\ndata:  c\n\n": [event("a\nb\n c")],
    "\ufeffdata: a\r\rdata: b\r\n\r\n\ufeffdata: c\n\n": [event("a"), event("b")],
    ": comment\nretry: 5\nDATA: x\ndata : x\n\n": [],
    "data\n\ndata\ndata\n\ndata: cut short\n": [event(""), event("\n")],
    "event: lost\n\ndata: a\n\nevent: add\ndata: b:c\n\n": [event("a"), event("b:c", "add")],
    "id: 7\n\ndata: a\n\nid: \0\ndata: b\n\nid\ndata: c\n\n": [
      event("a", "message", "7"),
      event("b", "message", "7"),
      event("c"),
    ],
  };
  for (const [text, events] of Object.entries(cases)) assert.deepEqual(parse(EventParser, text), events, text);
});

Deno.test("NDJSON passes over blank lines, and keeps a last line that has no line break", () => {
  const texts = parse(NdjsonParser, '\ufeff{"a":\r1}\r\n\n \n"é"\n3').map(({ text }) => text);
  assert.deepEqual(texts, ['{"a":\r1}', '"é"', "3"]);
});

Deno.test("chunk boundaries change neither events nor lines", () => {
  const piece = fc.constantFrom(
    "data: ",
    "data:",
    "event: ",
    "id: ",
    ":",
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    "é",
    "🐈",
    "\ufeff",
  );
  const text = fc.array(piece, { maxLength: 60, size: "max" }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, cuts, (whole, places) => {
      assert.deepEqual(parse(EventParser, whole, places), parse(EventParser, whole));
      assert.deepEqual(parse(NdjsonParser, whole, places), parse(NdjsonParser, whole));
    }),
    SEEDED,
  );
});

function frames(bytes, places = []) {
  const reader = new FrameReader();
  const copied = ({ opcode, payload }) => ({ opcode, payload: [...payload] });
  return chunksOf(Uint8Array.from(bytes), places).flatMap((chunk) => reader.read(chunk).map(copied).toArray());
}

Deno.test("WebSocket fragments are joined around control frames, wherever the chunks end", () => {
  const long = Array(300).fill(7);
  const bytes = [[0x01, 2, 1, 2], [0x89, 1, 9], [0x00, 0], [0x80, 126, 1, 44, ...long], [0x82, 0]].flat();
  const expected = [{ opcode: 9, payload: [9] }, { opcode: 1, payload: [1, 2, ...long] }, { opcode: 2, payload: [] }];
  fc.assert(fc.property(cuts, (places) => assert.deepEqual(frames(bytes, places), expected)), SEEDED);
});

Deno.test("a frame that breaks the protocol, or promises too much, is refused at its header", () => {
  assert.throws(() => frames([0xc1, 0]), /extension/);
  assert.throws(() => frames([0x81, 0x80]), /masked/);
  assert.throws(() => frames([0x83, 0]), /unknown opcode 3/);
  assert.throws(() => frames([0x09, 0]), /split or long control frame/);
  assert.throws(() => frames([0x80, 0]), /out of order/);
  assert.throws(() => frames([0x01, 0, 0x81, 0]), /out of order/);
  assert.throws(() => frames([0x82, 127, 0, 0, 1, 0, 0, 0, 0, 0]), /AAT_LIMIT_STREAM_MESSAGE_BYTES/);
});
