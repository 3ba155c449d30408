/** The picture of data flow: steps down the page, and a rail for each value from where it came to each step that read it. */
import type { Edge } from "../views/flow.ts";
import type { RunView } from "../views/run.ts";
import { type Child, h, svg } from "./dom.ts";
import { toneOf } from "./parts.ts";
import { href, segment } from "./source.ts";

const ROW = 14;
const PORT = 20;
const LANE = 16;
const BOX = 400;
const HUES = 6;

interface Rail {
  edges: Edge[];
  start: number;
  ends: number[];
}

const cut = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export function flowPicture({ steps, flow }: RunView, base: string): Child {
  const rails = new Map<string, Rail>();
  const keyOf = ({ from, output }: Edge): string => JSON.stringify([from, output]);
  const reads = Map.groupBy(flow, ({ to }) => to);
  const gives = Map.groupBy(flow, ({ from }) => from);
  const boxes: SVGElement[] = [];
  let y = 1;
  for (const { stepId, node, state } of steps.filter(({ stepId }) => reads.has(stepId) || gives.has(stepId))) {
    const top = y;
    const labels = [] as SVGElement[];
    const port = (text: string, kind: string): number => {
      labels.push(svg("text", { x: BOX - 10, y: (y += PORT) + 2, class: kind }, cut(text, 26)));
      return y - 2;
    };
    for (const edge of reads.get(stepId) ?? []) {
      const rail = rails.get(keyOf(edge));
      rail?.edges.push(edge);
      rail?.ends.push(port(edge.input ?? edge.output, "in"));
    }
    for (const edge of gives.get(stepId) ?? []) {
      if (!rails.has(keyOf(edge))) rails.set(keyOf(edge), { edges: [], start: port(edge.output, "out"), ends: [] });
    }
    y = Math.max(y + ROW, top + PORT + ROW);
    const to = `${base}/steps/${segment(stepId)}`;
    const name = svg("text", { x: 12, y: top + PORT + 2, class: "name" }, cut(stepId, 24), svg("title", {}, node));
    boxes.push(
      svg(
        "a",
        { href: href(to), "data-to": to, class: toneOf(state) },
        svg("rect", { x: 1, y: top, width: BOX - 1, height: y - top, rx: 7 }),
        name,
        labels,
      ),
    );
    y += 8;
  }
  // A lane is free again below the last reader of its value.
  const busyUntil: number[] = [];
  const drawn = [...rails.values()].filter(({ ends }) => ends.length > 0).map(({ edges, start, ends }, index) => {
    const free = busyUntil.findIndex((until) => until < start);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = Math.max(...ends);
    const x = BOX + 28 + lane * LANE;
    const lines = ends.map((end, at) =>
      svg("path", {
        d: `${at === 0 ? `M${BOX} ${start}H${x - 8}q8 0 8 8` : `M${x} ${ends[at - 1] - 8}`}V${end - 8}q0 8 -8 8H${
          BOX + 2
        }`,
        "stroke-dasharray": edges[at].inferred ? "4 3" : undefined,
      })
    );
    const heads = svg("path", { class: "head", d: ends.map((end) => `M${BOX + 1} ${end}l8 -4v8z`).join("") });
    const title = svg("title", {}, `${edges[0].from}.${edges[0].output} → ${edges.map(({ to }) => to).join(", ")}`);
    return svg(
      "g",
      { class: `rail hue${index % HUES}` },
      title,
      lines,
      heads,
      svg("circle", { cx: BOX, cy: start, r: 4 }),
    );
  });
  const width = BOX + 40 + busyUntil.length * LANE;
  const picture = svg(
    "svg",
    { class: "flow", width, viewBox: `0 0 ${width} ${y}`, "aria-label": "Data flow" },
    boxes,
    drawn,
  );
  return [
    h(
      "p.dim",
      "A line runs from the step that gave a value to each step that used it. A dashed one was matched by its value.",
    ),
    h("div.scroll", picture),
  ];
}
