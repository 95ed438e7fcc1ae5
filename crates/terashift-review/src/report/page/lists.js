// The lists that can be searched and filtered. The address keeps each filter, so it can be shared.
import { counted, databaseOf, report, standingOf, words } from "./data.js";
import { aside, badge, card, h, lineLink, link, objectLink, objectLinks, table } from "./dom.js";
import { excuseOf } from "./listing.js";

/**
 * @template T
 * @typedef {object} List
 * @property {T[]} items
 * @property {(item: T) => string} text What the search looks in.
 * @property {Record<string, (item: T) => string>} facets
 * @property {string[]} headings
 * @property {(item: T) => Child[]} cells
 */

/** @template T @param {string} title @param {URLSearchParams} query @param {List<T>} list */
export function searchable(title, query, { items, text, facets, headings, cells }) {
  const [results, count] = [h("div"), h("output", { class: "aside" })];
  const show = () => {
    const terms = (query.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = Object.keys(facets).filter((name) => query.get(name));
    const found = items
      .filter((item) => chosen.every((name) => facets[name](item) === query.get(name)))
      .filter((item) => terms.every((term) => text(item).toLowerCase().includes(term)));
    count.textContent = counted(found.length, "row");
    results.replaceChildren(table(headings, found, cells));
  };
  /** @param {string} name @param {HTMLInputElement | HTMLSelectElement} input */
  const control = (name, input) => {
    input.value = query.get(name) ?? "";
    input.addEventListener("input", () => {
      query.set(name, input.value);
      history.replaceState(null, "", `${location.hash.split("?")[0]}?${query}`);
      show();
    });
    return h("label", {}, name, input);
  };
  const selects = Object.entries(facets).map(([name, facet]) => {
    const values = new Set(items.map(facet)).add(query.get(name) ?? "").add("");
    const options = [...values].sort().map((value) => h("option", { value }, value || "any"));
    return control(name, h("select", {}, ...options));
  });
  const search = control("search", h("input", { type: "search", placeholder: "Press /" }));
  show();
  return card(title, h("search", {}, search, ...selects, count), results);
}

/** @param {URLSearchParams} query */
export function objectList(query) {
  const { objects, files } = report;
  const cause = report.root_causes.find((own) => own.cause === query.get("cause"));
  const list = searchable(cause ? `Objects held by: ${cause.cause}` : "Objects", query, {
    items: cause?.objects ?? [...objects.keys()],
    text: (id) => `${objects[id].name} ${objects[id].target} ${files[objects[id].file].path}`,
    facets: {
      standing: (id) => objects[id].standing,
      kind: (id) => words(objects[id].kind),
      database: (id) => databaseOf(objects[id]) || "(none)",
    },
    headings: ["object", "kind", "standing", "file", "in the way"],
    cells: (id) => {
      const { kind, standing, file, obstacle, verdict } = objects[id];
      const trouble = obstacle ? `It ${obstacle}.` : verdict?.reason;
      return [objectLink(id), words(kind), badge(standing), files[file].path, trouble];
    },
  });
  return [list];
}

/** @param {URLSearchParams} query */
export function findingList(query) {
  const order = ["error", "manual", "review", "note"];
  /** @param {Finding} finding */
  const state = ({ excuse, severity }) => {
    if (excuse) return excuse === "baseline" ? excuse : "waived";
    return severity === "note" ? severity : "new";
  };
  const list = searchable("Findings", query, {
    items: report.findings.toSorted(
      (a, b) => order.indexOf(a.severity) - order.indexOf(b.severity),
    ),
    text: (own) => `${own.path} ${own.object ?? ""} ${own.rule} ${own.consequence}`,
    facets: { severity: (own) => own.severity, rule: (own) => own.rule, state },
    headings: ["severity", "where", "rule", "consequence and remedy"],
    cells: (own) => [
      badge(own.severity),
      lineLink(own.path, own.line),
      h("code", {}, own.rule),
      h("div", {}, own.consequence, aside(own.remedy, " ", excuseOf(own))),
    ],
  });
  return [list];
}

/** @param {URLSearchParams} query */
export function fileList(query) {
  const list = searchable("Files", query, {
    items: report.files,
    text: (file) => file.path,
    facets: { standing: standingOf },
    headings: ["file", "worst statement", "#statements"],
    cells: (file) => [
      link("file", { path: file.path }, file.path),
      badge(standingOf(file)),
      file.statements.length,
    ],
  });
  return [list];
}

/** @param {URLSearchParams} query */
export function nameMap(query) {
  const names = report.objects.flatMap(({ name, target, kind, table: own }) => [
    ...(target ? [{ kind: words(kind), from: name, to: target }] : []),
    ...(own?.renamed_columns ?? []).map(([from, to]) => ({
      kind: "column",
      from: `${name}.${from}`,
      to: `${target}.${to}`,
    })),
  ]);
  /** @param {{ from: string, to: string }} name */
  const isKept = ({ from, to }) => from.toLowerCase() === to.toLowerCase();
  const list = searchable("Names, changed ones first", query, {
    items: [...names.filter((name) => !isKept(name)), ...names.filter(isKept)],
    text: ({ from, to }) => `${from} ${to}`,
    facets: { kind: (own) => own.kind, name: (own) => (isKept(own) ? "kept" : "changed") },
    headings: ["kind", "Teradata", "Redshift"],
    cells: (own) => [own.kind, own.from, isKept(own) ? own.to : h("b", {}, own.to)],
  });
  return [list];
}

export function waveList() {
  const byWave = Map.groupBy(report.objects.keys(), (id) => report.objects[id].wave ?? Infinity);
  const waves = [...byWave].sort(([a], [b]) => a - b);
  const rows = table(["wave", "#objects", ""], waves, ([wave, ids]) => [
    wave === Infinity ? "Left out" : wave,
    ids.length,
    objectLinks(ids),
  ]);
  const note = "Each wave needs only earlier ones, so its objects can be deployed in any order.";
  return [card("Deploy waves", aside(note), rows)];
}

/** @param {URLSearchParams} query */
export function validationList(query) {
  if (!report.validation) return [card("Validation", aside("Run terashift validate OUT."))];
  const { problems } = report.validation;
  const statements = report.files.flatMap(({ path, statements: own }) =>
    own.flatMap(({ verdict, source_lines: [line] }) => (verdict ? [{ path, line, verdict }] : [])),
  );
  const order = ["checked", "blocked", "unsupported", "rejected"];
  const list = searchable("Validation on terashift's engine, which is a model of Redshift", query, {
    items: statements.sort(
      (a, b) => order.indexOf(b.verdict.level) - order.indexOf(a.verdict.level),
    ),
    text: ({ path, verdict }) => `${path} ${verdict.reason ?? ""}`,
    facets: { outcome: ({ verdict }) => words(verdict.level) },
    headings: ["outcome", "statement", "reason"],
    cells: ({ path, line, verdict }) => [
      badge(verdict.level),
      lineLink(path, line),
      verdict.reason,
    ],
  });
  const others = table(["outcome", "where", "reason"], problems, ({ place, verdict }) => [
    badge(verdict.level),
    place,
    verdict.reason,
  ]);
  return [problems.length > 0 && card("Problems outside any statement", others), list];
}
