//! The Redshift side: each table's COPY, and the checks of keys that Redshift does not enforce.

use itertools::Itertools;
use terashift_ir::Text;
use terashift_redshift::{commented, string_literal};
use terashift_review::Manifest;
use terashift_review::sql_text::column_name;

use super::export::NULL_MARK;
use super::{Staging, Table};

pub(super) fn script(table: &Table, staging: &Staging) -> String {
    let target = &table.object.target;
    let columns = table.model.columns.iter().map(|column| column_name(&column.name)).join(", ");
    let address =
        string_literal(&format!("{}/{}/", staging.s3_prefix.trim_end_matches('/'), table.stem));
    let is_always =
        table.model.columns.iter().any(|column| column.identity.is_some_and(|own| !own.by_default));
    let explicit = if is_always { " EXPLICIT_IDS" } else { "" };
    let copy = format!(
        "COPY {target} ({columns})\nFROM {address}\nIAM_ROLE {}\n\
         DELIMITER '|' ESCAPE NULL AS '{NULL_MARK}' GZIP DATEFORMAT 'auto' TIMEFORMAT 'auto'{explicit};",
        string_literal(&staging.iam_role)
    );
    let load = match table.object.reseeded_from(target) {
        None => copy,
        Some((query, definition)) => format!(
            "{copy}\n\n-- New identity values must start past the loaded ones, and only CREATE TABLE can say so.\n\
             -- Grant rights on this table after the load.\n{query}\nDROP TABLE {target};\n{definition}\n\n{copy}"
        ),
    };
    format!(
        "\\set ON_ERROR_STOP on\n\
         SELECT COUNT(*) > 0 AS has_rows FROM {target} \\gset\n\
         \\if :has_rows\n\\echo 'The table has rows already, so nothing was loaded.'\n\\exit 1\n\\endif\n\n\
         BEGIN;\n{load}\nCOMMIT;\nANALYZE {target};\n"
    )
}

pub(super) fn key_checks(tables: &[Table], manifest: &Manifest) -> String {
    let names = |columns: &[Text]| columns.iter().map(|name| column_name(name)).collect_vec();
    let list = |columns: &[Text]| names(columns).join(", ");
    let mut out = commented("Each query counts the offences against one key, and must give 0.");
    for Table { object, model, .. } in tables {
        let mut check = |what: String, offenders: String| {
            let label = string_literal(&format!("{}: {what}", object.name));
            out +=
                &format!("\nSELECT {label} AS checked, COUNT(*) AS offences\nFROM {offenders};\n");
        };
        for key in model.distinct_columns() {
            // The planner trusts a declared key, and might skip a grouping on the bare columns.
            let hidden = names(&key)
                .iter()
                .map(|column| format!("CASE WHEN {column} IS NOT NULL THEN {column} END"))
                .join(", ");
            check(
                format!("duplicates of ({})", list(&key)),
                format!(
                    "(SELECT 1 AS one FROM {} GROUP BY {hidden} HAVING COUNT(*) > 1) AS repeated",
                    object.target
                ),
            );
        }
        for key in &model.foreign_keys {
            let parent = &manifest.objects[key.parent as usize];
            let pairs = || names(&key.columns).into_iter().zip(names(&key.parent_columns));
            let given = pairs().map(|(own, _)| format!("child.{own} IS NOT NULL")).join(" AND ");
            let joined =
                pairs().map(|(own, other)| format!("parent.{other} = child.{own}")).join(" AND ");
            if parent.is_deployed() && !joined.is_empty() {
                let offenders = format!(
                    "{} AS child\nWHERE {given}\n  AND NOT EXISTS (SELECT 1 FROM {} AS parent WHERE {joined})",
                    object.target, parent.target
                );
                check(format!("orphans of {} in ({})", parent.name, list(&key.columns)), offenders);
            }
        }
    }
    out
}
