// The data that the page carries, and the ways of spelling it.

/** @type {MigrationReport} */
export const report = JSON.parse(takeText("report"));

/** @type {Standing[]} */
export const STANDINGS = ["ready", "review", "manual", "blocked", "unparsed", "rejected"];

const listings = takeText("listings").split("\x1e");

/** @param {string} id */
function takeText(id) {
  const element = document.getElementById(id);
  element?.remove();
  return element?.textContent ?? "";
}

/** @param {number} file */
export function linesOf(file) {
  const [teradata, redshift] = listings.slice(2 * file, 2 * file + 2);
  return { teradata: (teradata ?? "").split("\n"), redshift: (redshift ?? "").split("\n") };
}

/** The worst of a file's statements. @param {SourceFile} file */
export function standingOf(file) {
  /** @param {Standing} standing */
  const isHeld = (standing) =>
    file.statements.some((own) => own.status === standing || own.verdict?.level === standing);
  return STANDINGS.findLast(isHeld) ?? "ready";
}

/** @param {number} count */
export function figure(count) {
  return count.toLocaleString("en", { maximumFractionDigits: 2 });
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} count */
export function bytes(count) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), units.length - 1);
  return `${Number((count / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** @param {string} name In kebab case. */
export function words(name) {
  return name.replaceAll("-", " ");
}

/** In lower case. @param {DatabaseObject} object */
export function databaseOf({ kind, name }) {
  return (kind === "database" ? name : name.slice(0, Math.max(name.indexOf("."), 0))).toLowerCase();
}
