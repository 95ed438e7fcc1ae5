// The first screen: how much is done, what is in the way, and what is left.
import { beforeAndAfter, legend, statusBar } from "./charts.js";
import { bytes, counted, figure, report, STANDINGS } from "./data.js";
import { aside, card, h, link, table } from "./dom.js";

const shownStandings = STANDINGS.filter((own) => own !== "rejected" || report.standings.all[own]);

/** @param {string} title @param {Child} value @param {Child[]} details */
function tile(title, value, ...details) {
  return card(title, h("strong", {}, value), aside(...details));
}

/** Rounded down, so that only all is 100%. @param {Counts} counts */
function shareReady({ ready = 0, total }) {
  return total ? `${Math.floor((100 * ready) / total)}%` : "None";
}

function validationTile() {
  if (!report.validation) return tile("Validation", "Not run", "Run terashift validate OUT");
  const { passed, total, rejected, blocked, unsupported } = report.validation.statements;
  const rest = `${rejected} rejected, ${blocked} blocked, ${unsupported} unsupported`;
  const value = `${figure(passed)} of ${figure(total)}`;
  return tile("Statements validated", value, link("validation", {}, rest));
}

/** @param {Counts} baseline */
function movement(baseline) {
  const changes = STANDINGS.filter((status) => status in baseline).map((status) => {
    const change = (report.summary.objects[status] ?? 0) - (baseline[status] ?? 0);
    return `${change < 0 ? "−" : "+"}${figure(Math.abs(change))} ${status}`;
  });
  const fresh = counted(report.summary.failing_findings, "new finding");
  const text = `Objects since the baseline: ${changes.join(", ")}. `;
  return aside(text, link("findings", { state: "new" }, fresh));
}

/** @param {"kind" | "database"} facet @param {Record<string, Counts>} groups */
function breakdown(facet, groups) {
  const headings = ["", "", "#total", ...shownStandings.map((standing) => `#${standing}`)];
  const largestFirst = Object.entries(groups).sort(([, a], [, b]) => b.total - a.total);
  /** @param {[string, Counts]} group */
  const cells = ([name, counts]) => [
    link("objects", { [facet]: name || "(none)" }, name || "(none)"),
    statusBar(counts),
    counts.total,
    ...shownStandings.map((standing) => counts[standing] || h("span", { class: "aside" }, "·")),
  ];
  return card(`By ${facet}`, table(headings, largestFirst, cells, 8));
}

function rootCauses() {
  const headings = ["cause", "#unblocks", "#objects held", "#statements"];
  const causes = table(headings, report.root_causes, (own) => [
    own.rule ? link("findings", { rule: own.rule }, own.cause) : own.cause,
    h("b", {}, own.unblocks),
    link("objects", { cause: own.cause }, own.objects.length),
    own.statements,
  ]);
  return card("Root causes, by the objects that a fix would unblock", causes);
}

function risks() {
  /** @param {[string, number]} risk */
  const cells = ([rule, count]) => [
    link("findings", { rule, severity: "review" }, report.rules[rule]?.title ?? rule),
    count,
  ];
  return card(
    "Results that may differ",
    table(["risk", "#findings"], report.risks.rules, cells, 10),
  );
}

/** The rates can be tried out here. @param {HTMLElement} total */
function effort(total) {
  const { items } = report.effort;
  const update = () => {
    const sum = (end = 0) => items.reduce((all, item) => all + item.count * item.rate[end], 0);
    total.textContent = `${figure(Math.round(sum(0)))} to ${figure(Math.ceil(sum(1)))} h`;
  };
  /** @param {(typeof items)[number]} item @param {number} end */
  const rate = (item, end) => {
    const label = `${item.work}: ${end ? "most" : "least"} hours each`;
    const value = item.rate[end];
    const input = h("input", { type: "number", min: 0, step: "any", value, "aria-label": label });
    input.addEventListener("input", () => {
      item.rate[end] = Math.max(input.valueAsNumber || 0, 0);
      update();
    });
    return input;
  };
  update();
  const headings = ["work", "#count", "#least hours", "#most hours"];
  const rates = table(headings, items, (own) => [own.work, own.count, rate(own, 0), rate(own, 1)]);
  const note = aside("Try other rates here, and keep them under [effort] in terashift.toml.");
  return card("Effort rates", rates, note);
}

export function dataMoved() {
  const { tuning } = report;
  const measured = report.validation?.measurement;
  if (!tuning?.bytes_moved.mechanical && !tuning?.bytes_moved.optimized) {
    return card("Data moved", aside("This needs the optimizer, with an inventory and queries."));
  }
  return card(
    "Data moved between nodes by the workload",
    beforeAndAfter("Estimated", tuning.bytes_moved, bytes),
    measured &&
      !measured.failure &&
      beforeAndAfter(`Measured on ${counted(measured.rows, "row")}`, measured.bytes_moved, bytes),
  );
}

export function overview() {
  const { standings, summary, baseline } = report;
  const { all } = standings;
  const { ready = 0, total } = summary.statements;
  const hours = h("span");
  const headline = `${figure(all.ready ?? 0)} of ${counted(all.total, "object")} ready`;
  const statements = `${figure(ready)} of ${figure(total)}, in ${counted(summary.files, "file")}`;
  const risky = link("findings", { severity: "review" }, counted(report.risks.findings, "finding"));
  const tiles = [
    tile("Statements ready", shareReady(summary.statements), link("files", {}, statements)),
    tile("Statements whose results may differ", report.risks.statements, risky),
    tile("Remaining effort", hours, "At the rates below"),
    validationTile(),
  ];
  const cards = [
    breakdown("kind", standings.by_kind),
    breakdown("database", standings.by_database),
    rootCauses(),
    risks(),
    dataMoved(),
    effort(hours),
  ];
  const progress = [statusBar(all), legend(all, shownStandings), baseline && movement(baseline)];
  return [
    h("div", { class: "headline" }, card(headline, ...progress)),
    h("div", { class: "tiles" }, ...tiles),
    h("div", { class: "columns" }, ...cards),
  ];
}
