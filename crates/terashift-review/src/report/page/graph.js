// The join graph: tables around a circle, and a chord for each join.
import { bytes, report } from "./data.js";
import { aside, filled, h } from "./dom.js";

/** More than this many would not be readable. */
const DRAWN_TABLES = 32;
const RADIUS = 200;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Join} join */
export function joinText({ left, right }) {
  const ends = [left, right].map(
    ({ object, column }) => `${report.objects[object].name}.${column}`,
  );
  return ends.join(" = ");
}

/** The heaviest joins must come first. @param {Join[]} joins */
export function joinGraph(joins) {
  const ends = new Set(joins.flatMap(({ left, right }) => [left.object, right.object]));
  const ids = [...ends].slice(0, DRAWN_TABLES);
  /** @param {number} id */
  const point = (id, radius = RADIUS) => {
    const angle = (2 * Math.PI * (ids.indexOf(id) + 0.5)) / ids.length;
    return { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) };
  };
  const most = Math.max(joins[0]?.bytes_moved.mechanical ?? 0, 1);
  const drawn = joins.filter(
    (own) => ids.includes(own.left.object) && ids.includes(own.right.object),
  );
  const chords = drawn.map((join) => {
    const [from, to] = [point(join.left.object), point(join.right.object)];
    const { mechanical, optimized } = join.bytes_moved;
    const attributes = {
      d: `M${from.x} ${from.y} Q${(from.x + to.x) / 4} ${(from.y + to.y) / 4} ${to.x} ${to.y}`,
      class: optimized > 0 ? "review" : "ready",
      "stroke-dasharray": optimized > 0 ? "10 4" : "none",
      "stroke-width": 1.5 + 7 * Math.sqrt(Math.min(mechanical / most, 1)),
    };
    const title = `${joinText(join)}: ${bytes(mechanical)} before, ${bytes(optimized)} after`;
    return svg("path", attributes, svg("title", {}, title));
  });
  const nodes = ids.map((id) => {
    const { name, table } = report.objects[id];
    const [{ x, y }, label] = [point(id), point(id, RADIUS + 14)];
    const isReplicated = table?.design.dist_style === "all";
    return svg(
      "a",
      { href: `#object?${new URLSearchParams({ name })}` },
      svg("circle", { cx: x, cy: y, r: 6, class: isReplicated ? "hollow" : "" }),
      svg(
        "text",
        { x: label.x, y: label.y * 1.04 + 4, "text-anchor": x < 0 ? "end" : "start" },
        name,
      ),
    );
  });
  const part = ends.size > ids.length ? `The ${ids.length} busiest of ${ends.size} tables. ` : "";
  const key =
    "Solid joins move no data, and dashed ones still do. Width is what a join moved before";
  return h(
    "figure",
    {},
    svg("svg", { viewBox: "-390 -240 780 480", class: "graph" }, ...chords, ...nodes),
    aside(part, key, " optimization. Hollow tables are on every node."),
  );
}
