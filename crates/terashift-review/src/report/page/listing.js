// Teradata and Redshift side by side, with each finding under its line.
import { linesOf, report } from "./data.js";
import { aside, badge, h, inBatches } from "./dom.js";

const KEYWORDS = new Set(
  `add all alter and as asc begin between by call case cast check collate column commit compound
  copy create cross database declare default del delete desc distinct distkey diststyle do drop
  else elseif elsif encode end except exec exists fallback for foreign format from full function
  grant group having if in index inner ins insert intersect interval into is join key left like
  limit lock locking loop macro matched merge minus multiset no not null on or order outer over
  partition primary procedure qualify references replace right rollback schema sel select set
  sortkey table temporary then to top union unique unload upd update using values view volatile
  when where while with`.split(/\s+/),
);
const TOKEN =
  /(?<comment>--.*|\/\*[\s\S]*?\*\/)|(?<string>'[^']*')|"[^"]*"|(?<literal>\b\d[\d.]*)|(?<command>^[ \t]*[.\\][a-z]+)|[\w$#]+/gim;
/** Past this many lines, a listing is shown without colours, which would slow the page. */
const COLOURED_LINES = 5000;

/** An element for each line. @param {string[]} lines */
export function highlighted(lines) {
  if (lines.length > COLOURED_LINES) return lines.map((line) => h("code", {}, line));
  const text = lines.join("\n");
  const made = [h("code")];
  /** @param {string} piece @param {string} [kind] */
  const add = (piece, kind) => {
    for (const [at, part] of piece.split("\n").entries()) {
      if (at > 0) made.push(h("code"));
      made[made.length - 1].append(kind ? h("span", { class: kind }, part) : part);
    }
  };
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const isKeyword = KEYWORDS.has(token.toLowerCase());
    const kind = isKeyword ? "keyword" : Object.keys(groups).find((name) => groups[name]);
    if (!kind) continue;
    add(text.slice(end, index));
    add(token, kind);
    end = index + token.length;
  }
  add(text.slice(end));
  return made;
}

/** @param {Finding} finding */
export function excuseOf({ excuse }) {
  return excuse && (excuse === "baseline" ? "In the baseline." : `Waived: ${excuse.waived}`);
}

/** @typedef {{ line: number, kind: string, parts: Child[] }} Remark */

/** @param {Finding} finding @returns {Remark} */
function findingRemark(finding) {
  const { line, severity, rule, consequence, remedy } = finding;
  const advice = aside([remedy, excuseOf(finding)].filter(Boolean).join(" "));
  return { line, kind: severity, parts: [h("b", {}, ` ${rule} `), consequence, advice] };
}

/** @param {Statement} statement @returns {Remark[]} */
function verdictRemarks({ verdict, output_lines }) {
  if (!verdict?.reason) return [];
  const parts = [h("b", {}, " validation "), verdict.reason];
  return [{ line: verdict.line ?? output_lines[0], kind: verdict.level, parts }];
}

/** @param {string[]} lines @param {Lines} range @param {Remark[]} remarks */
function pane(lines, [first, last], remarks) {
  const byLine = Map.groupBy(remarks, ({ line }) => Math.min(Math.max(line, first), last));
  const element = h("div", { class: "pane" });
  for (const [at, code] of highlighted(lines.slice(first - 1, last)).entries()) {
    const own = byLine.get(first + at) ?? [];
    code.dataset.line = `${first + at}`;
    element.append(code);
    for (const { kind, parts } of own) {
      code.className = `marked ${kind}`;
      element.append(h("div", { class: `remark ${kind}` }, badge(kind), ...parts));
    }
  }
  return element;
}

/**
 * One file's statements from `first` to before `end`, each with the text that leads up to it.
 * @param {number} file @param {number} first @param {number} end
 */
export function sideBySide(file, first, end) {
  const { path, statements } = report.files[file];
  const { teradata, redshift } = linesOf(file);
  const findings = report.findings.filter((finding) => finding.path === path);
  const byStatement = Map.groupBy(findings, (finding) => finding.statement);
  /** @param {number} at @param {"source_lines" | "output_lines"} side @param {string[]} lines @returns {Lines} */
  const range = (at, side, lines) => {
    const [start, last] = statements[at][side];
    let from = Math.min(start, at > 0 ? statements[at - 1][side][1] + 1 : 1);
    while (from < start && !lines[from - 1]?.trim()) from += 1;
    const isLast = at === statements.length - 1;
    return [from, isLast ? Math.max(last, lines.findLastIndex(Boolean) + 1) : last];
  };
  /** @param {number} at */
  const row = (at) => {
    const remarks = (byStatement.get(at) ?? []).map(findingRemark);
    const left = pane(teradata, range(at, "source_lines", teradata), remarks);
    const right = pane(
      redshift,
      range(at, "output_lines", redshift),
      verdictRemarks(statements[at]),
    );
    return h("div", { class: "sides" }, left, right);
  };
  const titles = h("div", { class: "sides" }, h("h3", {}, "Teradata"), h("h3", {}, "Redshift"));
  const rows = h("div", { class: "listing" }, titles);
  return h("div", {}, rows, inBatches(rows, [...statements.keys()].slice(first, end), row));
}
