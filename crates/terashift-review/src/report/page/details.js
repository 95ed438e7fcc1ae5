// One object, or one file.
import { bytes, report, standingOf, words } from "./data.js";
import { designText, keysText } from "./design.js";
import { aside, badge, card, facts, h, lineLink, link, objectLinks } from "./dom.js";
import { sideBySide } from "./listing.js";

/** A link into a long file starts this many statements before its line. */
const LEAD = 20;

/** @param {Table} table @param {number} id @returns {[string, Child][]} */
function tableFacts(table, id) {
  const tuning = report.tuning?.tables.find((own) => own.object === id);
  return [
    ["Design", designText(table.design)],
    ["Why", table.reasons.join(" ")],
    ["Before optimization", table.mechanical_design && designText(table.mechanical_design)],
    ["Runner-up", tuning?.runner_up?.distribution],
    ["Ruled out", tuning?.ruled_out?.join("; ")],
    ["Would be surer with", tuning?.missing?.join("; ")],
    ["Rows", tuning?.rows],
    ["Size", tuning?.bytes && bytes(tuning.bytes)],
    ["Writers must keep unique", keysText(table)],
  ];
}

/** @param {URLSearchParams} query */
export function objectDetails(query) {
  const { objects, files } = report;
  const id = objects.findIndex((own) => own.name === query.get("name"));
  if (id < 0) return [aside("This report has no such object.")];
  const { name, kind, target, standing, file, statement, obstacle, needs, ...rest } = objects[id];
  const users = [...objects.keys()].filter((user) => objects[user].needs?.includes(id));
  const { path, statements } = files[file];
  const known = facts([
    ["Standing", h("span", {}, badge(standing), obstacle && ` It ${obstacle}.`)],
    [
      "Validation",
      rest.verdict && h("span", {}, badge(rest.verdict.level), " ", rest.verdict.reason),
    ],
    ["On Redshift", target !== name && target],
    ["Source", lineLink(path, statements[statement].source_lines[0])],
    ["Deploy wave", rest.wave],
    ["Needs", needs && objectLinks(needs)],
    ["Used by", users.length > 0 && objectLinks(users)],
    ...(rest.table ? tableFacts(rest.table, id) : []),
  ]);
  return [card(`${name} (${words(kind)})`, known), sideBySide(file, statement, statement + 1)];
}

/** @param {URLSearchParams} query */
export function fileDetails(query) {
  const index = report.files.findIndex((own) => own.path === query.get("path"));
  if (index < 0) return [aside("This report has no such file.")];
  const file = report.files[index];
  const line = Number(query.get("line"));
  const first = Math.max(file.statements.findIndex((own) => own.source_lines[1] >= line) - LEAD, 0);
  const listing = sideBySide(index, first, file.statements.length);
  const wanted = listing.querySelector(`.pane:first-child [data-line="${line}"]`);
  wanted?.setAttribute("aria-current", "location");
  const start = first > 0 && link("file", { path: file.path }, "Show from the first statement");
  return [card(file.path, badge(standingOf(file)), " ", start), listing];
}
