//! `properties.yml`: the sources, and the tests of every table's keys.

use std::collections::BTreeMap;

use terashift_ir::Name;

use super::{Index, Keys, Materialization, Project, folded, schema_of};
use crate::print_name;

pub(super) fn print(project: &Project, index: &Index) -> String {
    let mut lines = vec!["version: 2".to_owned()];
    // By name, since `t` and `public.t` are one source.
    let mut schemas = BTreeMap::<_, BTreeMap<_, _>>::new();
    for source in &project.sources {
        let tables = schemas.entry(schema_of(&source.name)).or_default();
        tables.entry(folded(&source.name.name)).or_insert(&source.keys);
    }
    let sources = schemas.into_iter().flat_map(|(schema, tables)| {
        let tables = tables.into_iter().flat_map(|(name, keys)| entry(&name, keys, index));
        item(&schema, section("tables", tables.collect()))
    });
    lines.extend(section("sources", sources.collect()));
    let models = project.models.iter().flat_map(|model| match &model.materialization {
        Materialization::Table(table) => entry(&index.models[&model.name], &table.keys, index),
        Materialization::View { .. } => Vec::new(),
    });
    lines.extend(section("models", models.collect()));
    lines.join("\n") + "\n"
}

fn entry(name: &str, keys: &Keys, index: &Index) -> Vec<String> {
    let (mut columns, mut tests) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    let mut add = |column: &Name, test| columns.entry(print_name(column)).or_default().push(test);
    keys.not_null.iter().for_each(|column| add(column, "- not_null".to_owned()));
    for key in &keys.unique {
        match &key[..] {
            // dbt's own test passes over NULLs, which Teradata takes for equal.
            [column] if keys.not_null.contains(column) => add(column, "- unique".to_owned()),
            _ => {
                let names: Vec<_> = key.iter().map(|column| scalar(&print_name(column))).collect();
                tests.push(test("unique_together", &format!("columns: [{}]", names.join(", "))));
            }
        }
    }
    for (column, parent, field) in &keys.references {
        if let Some(call) = index.call(parent) {
            let arguments = format!("to: {}, field: {}", scalar(&call), scalar(&print_name(field)));
            add(column, test("relationships", &arguments));
        }
    }
    let columns =
        columns.into_iter().flat_map(|(name, tests)| item(&name, section("data_tests", tests)));
    item(name, [section("data_tests", tests), section("columns", columns.collect())].concat())
}

fn test(name: &str, arguments: &str) -> String {
    format!("- {name}: {{arguments: {{{arguments}}}}}")
}

fn item(name: &str, lines: Vec<String>) -> Vec<String> {
    under(format!("- name: {}", scalar(name)), lines)
}

/// Nothing, if there are no lines.
fn section(key: &str, lines: Vec<String>) -> Vec<String> {
    if lines.is_empty() { lines } else { under(format!("{key}:"), lines) }
}

fn under(head: String, lines: Vec<String>) -> Vec<String> {
    [head].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
}

/// Always quoted, since YAML reads a name such as `no` as something else.
fn scalar(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
