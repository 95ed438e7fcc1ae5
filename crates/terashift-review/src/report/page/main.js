// Shows the view that the address names. Nothing is built until it is looked at.
import { optimizer, tableList } from "./design.js";
import { fileDetails, objectDetails } from "./details.js";
import { filled, h } from "./dom.js";
import { fileList, findingList, nameMap, objectList, validationList, waveList } from "./lists.js";
import { overview } from "./overview.js";
import { platformPlan } from "./plan.js";

/** @typedef {(query: URLSearchParams) => Child[]} View */

/** @type {Record<string, View>} */
const SECTIONS = {
  overview,
  objects: objectList,
  findings: findingList,
  files: fileList,
  tables: tableList,
  optimizer,
  plan: platformPlan,
  waves: waveList,
  names: nameMap,
  validation: validationList,
};
const VIEWS = new Map(Object.entries({ ...SECTIONS, object: objectDetails, file: fileDetails }));

function showView() {
  const [name, search] = (location.hash.slice(1) || "overview").split("?");
  const tabs = Object.keys(SECTIONS).map((own) =>
    h("a", { href: `#${own}`, "aria-current": `${own === name || own === `${name}s`}` }, own),
  );
  document.querySelector("nav")?.replaceChildren(...tabs);
  const view = (VIEWS.get(name) ?? overview)(new URLSearchParams(search));
  const main = document.querySelector("main");
  main?.replaceChildren(filled(h("div", { class: "view" }), {}, view));
  scrollTo(0, 0);
  main?.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", () => {
  showView();
  document.querySelector("main")?.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  if (!document.querySelector("search")) {
    history.pushState(null, "", "#objects");
    showView();
  }
  document.querySelector("search")?.querySelector("input")?.focus();
});

document.getElementById("theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
});

showView();
