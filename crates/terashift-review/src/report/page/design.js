// Distribution and sort keys, and what the optimizer found.
import { beforeAndAfter } from "./charts.js";
import { bytes, report, words } from "./data.js";
import { aside, card, h, objectLink, objectLinks, table } from "./dom.js";
import { joinGraph, joinText } from "./graph.js";
import { highlighted } from "./listing.js";
import { searchable } from "./lists.js";
import { dataMoved } from "./overview.js";

/** As in Redshift's DDL. @param {Design} design */
export function designText({ dist_style, dist_key, sort_key, interleaved, skips_backup }) {
  const clauses = [
    dist_key ? `DISTKEY(${dist_key})` : `DISTSTYLE ${dist_style.toUpperCase()}`,
    sort_key && `${interleaved ? "INTERLEAVED " : ""}SORTKEY(${sort_key.join(", ")})`,
    skips_backup && "BACKUP NO",
  ];
  return h("code", { class: "clauses" }, clauses.filter(Boolean).join("\n"));
}

/** What every writer must keep unique, since Redshift does not. @param {Table} model */
export function keysText({ unique_keys, is_set }) {
  return unique_keys.map((key) => `(${key.join(", ")})`).join(" ") || (is_set ? "Whole rows" : "");
}

/** @param {URLSearchParams} query */
export function tableList(query) {
  const list = searchable("Tables and their keys", query, {
    items: report.objects.flatMap(({ name, table: model }, id) =>
      model ? [{ id, name, model }] : [],
    ),
    text: ({ name, model }) =>
      `${name} ${model.design.dist_key ?? ""} ${model.design.sort_key ?? ""}`,
    facets: {
      distribution: ({ model }) => model.design.dist_style,
      design: ({ model }) => (model.mechanical_design ? "optimized" : "mechanical"),
      keys: ({ model }) => (keysText(model) ? "to respect" : "none"),
    },
    headings: ["table", "design", "why", "other writers must keep unique"],
    cells: ({ id, model }) => [
      objectLink(id),
      designText(model.design),
      model.reasons.join(" ") || "It follows Teradata's primary index and partitioning.",
      keysText(model),
    ],
  });
  return [list];
}

/** @param {Measurement} measurement */
function measured({ failure, queries, blocks_read }) {
  if (failure) return card("Measurement", aside(`The designs could not be measured: ${failure}`));
  /** @param {Measurement["queries"][number]} query */
  const cells = ({ source, results, bytes_moved }) => [
    source,
    typeof results === "string" ? results : `not run: ${results["not-run"]}`,
    bytes(bytes_moved.mechanical),
    bytes(bytes_moved.optimized),
  ];
  const rows = table(["query", "results", "#moved before", "#after"], queries, cells, 10);
  return card("Measured under both designs", beforeAndAfter("Blocks read", blocks_read), rows);
}

export function optimizer() {
  const { tuning, validation } = report;
  if (!tuning) return [card("Optimizer", aside("It did not run."))];
  /** @param {Join} join */
  const cells = (join) => [
    joinText(join),
    join.runs,
    bytes(join.bytes_moved.mechanical),
    bytes(join.bytes_moved.optimized),
  ];
  const advice = table(["kind", ""], tuning.advice, ({ kind, text, sql, objects }) => {
    const code = sql && h("div", { class: "pane" }, ...highlighted(sql.split("\n")));
    return [h("b", {}, words(kind)), h("div", {}, text, code, objectLinks(objects))];
  });
  const cards = [
    dataMoved(),
    card("Storage", beforeAndAfter("Estimated, with each copy", tuning.bytes_stored, bytes)),
    card("Join graph", tuning.joins.length > 0 ? joinGraph(tuning.joins) : aside("No joins.")),
    card("Joins", table(["join", "#runs", "#moved before", "#after"], tuning.joins, cells, 10)),
  ];
  return [
    h("div", { class: "columns" }, ...cards),
    validation?.measurement && measured(validation.measurement),
    card("Advice", advice),
  ];
}
