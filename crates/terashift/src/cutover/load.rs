//! The Redshift side: each table's COPY, and the checks of keys that Redshift does not enforce.

use itertools::Itertools;
use terashift_ir::Text;
use terashift_redshift::{commented, string_literal};
use terashift_review::{IdentityModel, Manifest};

use super::{Staging, Table, redshift_name};

pub(super) fn script(table: &Table, staging: &Staging) -> String {
    let target = &table.object.target;
    let columns = table.model.columns.iter().map(|column| redshift_name(&column.name)).join(", ");
    let address =
        string_literal(&format!("{}/{}/", staging.s3_prefix.trim_end_matches('/'), table.stem));
    let copy = |into: &str, extra: &str| {
        format!(
            "COPY {into} ({columns})\nFROM {address}\nIAM_ROLE {}\n\
             DELIMITER '|' ESCAPE NULL AS '\\\\N' GZIP DATEFORMAT 'auto' TIMEFORMAT 'auto'{extra};",
            string_literal(&staging.iam_role)
        )
    };
    let identity = table
        .model
        .columns
        .iter()
        .find_map(|column| Some((redshift_name(&column.name), column.identity?)));
    let load = match identity {
        None => copy(target, ""),
        Some((column, identity)) => {
            let explicit = if identity.by_default { "" } else { " EXPLICIT_IDS" };
            let copy = copy(target, explicit);
            format!("{copy}\n\n{}\n\n{copy}", reseeded(table, &column, identity))
        }
    };
    format!(
        "\\set ON_ERROR_STOP on\n\
         SELECT COUNT(*) > 0 AS has_rows FROM {target} \\gset\n\
         \\if :has_rows\n\\echo 'The table has rows already, so nothing was loaded.'\n\\exit 1\n\\endif\n\n\
         BEGIN;\n{load}\nCOMMIT;\nANALYZE {target};\n"
    )
}

/// COPY does not move an identity's counter, and only CREATE TABLE sets it.
fn reseeded(
    table: &Table,
    column: &str,
    IdentityModel { seed, step, .. }: IdentityModel,
) -> String {
    let target = &table.object.target;
    let (last, further) = if step < 0 { ("MIN", "LEAST") } else { ("MAX", "GREATEST") };
    let definition = table.object.definition.replacen(
        &format!("IDENTITY({seed}, {step})"),
        &format!("IDENTITY(:next_id, {step})"),
        1,
    );
    format!(
        "-- New identity values must start past the loaded ones, and only CREATE TABLE can say so.\n\
         -- Grant rights on this table after the load.\n\
         SELECT {further}(CAST({last}({column}) AS BIGINT) + ({step}), {seed}) AS next_id FROM {target} \\gset\n\
         DROP TABLE {target};\n{definition}"
    )
}

pub(super) fn key_checks(tables: &[Table], manifest: &Manifest) -> String {
    let list = |columns: &[Text]| columns.iter().map(redshift_name).join(", ");
    let mut out = commented("Each query counts the offences against one key, and must give 0.");
    for Table { object, model, .. } in tables {
        let mut check = |what: String, offenders: String| {
            let label = string_literal(&format!("{}: {what}", object.name));
            out +=
                &format!("\nSELECT {label} AS checked, COUNT(*) AS offences\nFROM {offenders};\n");
        };
        for key in model.distinct_columns() {
            // The planner trusts a declared key, and might skip a grouping on the bare columns.
            let hidden = key
                .iter()
                .map(redshift_name)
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
            let pairs = || {
                key.columns
                    .iter()
                    .map(redshift_name)
                    .zip(key.parent_columns.iter().map(redshift_name))
            };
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
