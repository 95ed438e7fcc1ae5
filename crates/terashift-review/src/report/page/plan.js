// The platform plan.
import { report } from "./data.js";
import { aside, card, facts, h } from "./dom.js";

/** @param {PlanItem} item */
function recommendation({ name, summary, evidence, assumptions, scripts }) {
  return h(
    "div",
    {},
    h("p", {}, h("strong", {}, `${name}: `), summary),
    facts([
      ["Evidence", evidence.join(" ")],
      ["Assumes", assumptions.join(" ")],
    ]),
    ...scripts.map(({ path, text }) =>
      h("details", {}, h("summary", {}, path), h("pre", { class: "scrolls" }, text)),
    ),
  );
}

export function platformPlan() {
  const { plan } = report;
  if (!plan) {
    return [card("Platform plan", aside("It needs an inventory; see terashift discover."))];
  }
  const sections = [plan.capacity, plan.workload_management, plan.cold_data, plan.sharing];
  return [
    aside(`These are estimates, from AWS's figures and prices as of ${plan.as_of}.`),
    ...sections.map(({ title, items, collect }) =>
      card(
        title,
        ...items.map(recommendation),
        ...collect.map((text) => aside(`To collect: ${text}`)),
      ),
    ),
  ];
}
