// Bars, each with its figures in words as well.
import { figure, STANDINGS } from "./data.js";
import { h, link } from "./dom.js";

/** @param {Counts} counts */
export function statusBar(counts) {
  const held = STANDINGS.filter((standing) => counts[standing]);
  const label = held.map((standing) => `${counts[standing]} ${standing}`).join(", ");
  const parts = held.map((own) => h("i", { class: own, style: `flex-grow: ${counts[own]}` }));
  return h("div", { class: "bar", role: "img", "aria-label": label, title: label }, ...parts);
}

/** @param {Counts} counts @param {Standing[]} standings */
export function legend(counts, standings) {
  const entries = standings.map((standing) =>
    link(
      "objects",
      { standing },
      h("i", { class: standing }),
      h("b", {}, counts[standing]),
      standing,
    ),
  );
  return h("div", { class: "legend" }, ...entries);
}

/** @param {string} title @param {BeforeAndAfter} both @param {(count: number) => string} spell */
export function beforeAndAfter(title, { mechanical, optimized }, spell = figure) {
  const most = Math.max(mechanical, optimized, 1);
  /** @param {string} label @param {number} count */
  const row = (label, count) => [
    h("span", {}, label),
    h("div", { class: "bar" }, h("i", { class: label, style: `width: ${(100 * count) / most}%` })),
    h("span", { class: "number" }, spell(count)),
  ];
  const rows = [...row("mechanical", mechanical), ...row("optimized", optimized)];
  return h("figure", { class: "pair" }, h("figcaption", {}, title), ...rows);
}
