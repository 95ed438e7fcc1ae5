// Builds elements. Text becomes text nodes and is never read as markup.
import { figure, report, words } from "./data.js";

/** Rows are made this many at a time, which keeps a large estate quick. */
const BATCH = 200;

/**
 * @template {Element} E
 * @param {E} element @param {Record<string, string | number>} attributes @param {Child[]} children
 */
export function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) {
    if (typeof child === "number") element.append(figure(child));
    else if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string | number>} attributes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} view @param {Record<string, string>} query @param {Child[]} children */
export function link(view, query, ...children) {
  return h("a", { href: `#${view}?${new URLSearchParams(query)}` }, ...children);
}

/** @param {number} id */
export function objectLink(id) {
  const { name } = report.objects[id];
  return link("object", { name }, name);
}

/** @param {string} path @param {number} line */
export function lineLink(path, line) {
  return link("file", { path, line: `${line}` }, `${path}:${line}`);
}

/** A standing, severity or verdict. @param {string} name */
export function badge(name) {
  return h("span", { class: `badge ${name}` }, words(name));
}

/** @param {Child[]} children */
export function aside(...children) {
  return h("p", { class: "aside" }, ...children);
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/**
 * Fills `parent` with the first items, and returns a button that adds the next.
 * @template T
 * @param {Element} parent @param {T[]} items @param {(item: T) => Node} make
 */
export function inBatches(parent, items, make, batch = BATCH) {
  const button = h("button", { type: "button", class: "more" });
  let shown = 0;
  const extend = () => {
    parent.append(...items.slice(shown, shown + batch).map(make));
    shown += batch;
    button.textContent = `Show more (${figure(items.length - shown)} left)`;
    button.hidden = shown >= items.length;
  };
  button.addEventListener("click", extend);
  extend();
  return button;
}

/**
 * A heading that starts with `#` stands over numbers.
 * @template T
 * @param {string[]} headings @param {T[]} items @param {(item: T) => Child[]} cells
 */
export function table(headings, items, cells, batch = BATCH) {
  if (items.length === 0) return aside("None.");
  const classes = headings.map((heading) => ({ class: heading.startsWith("#") ? "number" : "" }));
  const head = headings.map((heading, at) => h("th", classes[at], heading.replace("#", "")));
  const body = h("tbody");
  /** @param {T} item */
  const row = (item) => h("tr", {}, ...cells(item).map((cell, at) => h("td", classes[at], cell)));
  const more = inBatches(body, items, row, batch);
  const whole = h("table", {}, h("thead", {}, h("tr", {}, ...head)), body);
  return h("div", { class: "scrolls" }, whole, more);
}

/** @param {number[]} ids */
export function objectLinks(ids) {
  const list = h("span", { class: "links" });
  return h("div", {}, list, inBatches(list, ids, objectLink, 40));
}

/** Terms and their descriptions, less those that have none. @param {[string, Child][]} entries */
export function facts(entries) {
  const known = entries.filter(([, value]) => value);
  return h("dl", {}, ...known.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]));
}
