//! What changed in a table, and whether Redshift's ALTER TABLE can follow it.

use itertools::Itertools;
use terashift_ir::{CaseRule, Encoding, RedshiftType, Text};

use super::Change;
use crate::sql_text::column_name;
use crate::{ColumnModel, DesignModel, TableModel};

/// What follows `ALTER TABLE name`.
#[derive(Debug)]
pub(super) struct Alteration {
    pub clause: String,
    pub loses_data: bool,
}

pub(super) fn compare(
    old: &TableModel,
    new: &TableModel,
    definitions: (&str, &str),
    change: &mut Change,
) {
    for column in &new.columns {
        match old.column(&column.name) {
            Some(before) => compare_columns(before, column, old, change),
            None => added_column(column, change),
        }
    }
    let kept = |own: &TableModel, other: &TableModel| {
        own.columns
            .iter()
            .filter(|column| other.column(&column.name).is_some())
            .map(|column| column.name.to_ascii_lowercase())
            .collect_vec()
    };
    let old_order = kept(old, new);
    if !old_order
        .iter()
        .zip(&new.columns)
        .all(|(name, column)| column.name.eq_ignore_ascii_case(name))
    {
        change.details.extend(
            (old_order != kept(new, old)).then(|| "the columns are in another order".to_owned()),
        );
        change.rebuild("ALTER adds columns only at the end, and moves none");
    }
    compare_designs(&old.design, &new.design, change);
    compare_keys(definitions, change);
    if old.is_set != new.is_set {
        change.details.push(
            if new.is_set {
                "now SET: converted writes keep duplicate rows out"
            } else {
                "now MULTISET"
            }
            .to_owned(),
        );
    }
    // Last, when no key needs them any more.
    for column in old.columns.iter().filter(|column| new.column(&column.name).is_none()) {
        change.details.push(format!("column {} {} is dropped", column.name, column.ty));
        if old_order.len() < new.columns.len() {
            change.warnings.push(format!("if {} was only renamed, rename it by hand: the script does not carry its values over", column.name));
        }
        if column.not_null && column.default.is_none() && change.rebuilt_because.is_empty() {
            change.warnings.push(format!(
                "until {} is dropped, an INSERT that leaves it out fails",
                column.name
            ));
        }
        change.alterations.push(Alteration {
            clause: format!("DROP COLUMN {}", column_name(&column.name)),
            loses_data: true,
        });
    }
    // Naming one encoding stops Redshift from tuning any.
    if definitions.1.contains("ENCODE AUTO")
        && change.alterations.iter().any(|own| own.clause.contains(" ENCODE "))
    {
        change.alter("ALTER ENCODE AUTO".to_owned());
    }
}

impl Change<'_> {
    fn alter(&mut self, clause: String) {
        self.alterations.push(Alteration { clause, loses_data: false });
    }

    fn rebuild(&mut self, reason: &str) {
        if !self.rebuilt_because.iter().any(|own| own == reason) {
            self.rebuilt_because.push(reason.to_owned());
        }
    }
}

fn added_column(column: &ColumnModel, change: &mut Change) {
    let phrases = [
        Some(format!("{} {}", column_name(&column.name), column.ty)),
        column.default.as_ref().map(|value| format!("DEFAULT {value}")),
        column.encoding.map(|encoding| format!("ENCODE {encoding}")),
        column.collation.map(|rule| format!("COLLATE {}", collation(Some(rule)))),
        column.not_null.then(|| "NOT NULL".to_owned()),
    ];
    let definition = phrases.into_iter().flatten().join(" ");
    change.details.push(format!("column {definition} is added"));
    if column.identity.is_some() {
        change.rebuild("ALTER adds no identity column");
    } else if column.not_null && column.default.is_none() {
        change.rebuild("ALTER adds no NOT NULL column without a default");
        change.warnings.push(format!(
            "give the script's INSERT a value of {} for the existing rows",
            column.name
        ));
    }
    change.alter(format!("ADD COLUMN {definition}"));
}

fn collation(rule: Option<CaseRule>) -> &'static str {
    if rule == Some(CaseRule::Blind) { "CASE_INSENSITIVE" } else { "CASE_SENSITIVE" }
}

fn compare_columns(old: &ColumnModel, new: &ColumnModel, table: &TableModel, change: &mut Change) {
    let name = column_name(&new.name);
    let mut differs = |aspect: &str, describe: &dyn Fn(&ColumnModel) -> String| {
        let (before, after) = (describe(old), describe(new));
        change.details.extend(
            (before != after)
                .then(|| format!("column {}: {aspect}{before} becomes {after}", new.name)),
        );
        before != after
    };
    let or_none = |text: Option<String>| text.unwrap_or_else(|| "none".to_owned());
    let is_retyped = differs("", &|column| column.ty.to_string());
    let is_reencoded = differs("encoding ", &|column| {
        or_none(column.encoding.map(|encoding| encoding.to_string()))
    });
    let fixed = [
        differs("", &|column| if column.not_null { "NOT NULL" } else { "nullable" }.to_owned()),
        differs("default ", &|column| or_none(column.default.clone())),
        differs("collation ", &|column| collation(column.collation).to_owned()),
        differs("identity ", &|column| {
            or_none(column.identity.map(|own| {
                format!(
                    "({}, {}){}",
                    own.seed,
                    own.step,
                    if own.by_default { " by default" } else { "" }
                )
            }))
        }),
    ];
    if fixed.contains(&true) {
        change.rebuild("ALTER changes no column's nullability, default, collation or identity");
    }
    if is_retyped {
        let is_key = table.unique_keys.iter().flatten().any(|own| *own == old.name);
        match (old.ty.parse(), new.ty.parse()) {
            (Ok(RedshiftType::VarChar(before)), Ok(RedshiftType::VarChar(after)))
                if before < after =>
            {
                if is_key
                    || old.default.is_some()
                    || matches!(old.encoding, Some(Encoding::Bytedict | Encoding::Runlength))
                {
                    change.rebuild("ALTER widens no column that is in a key, has a default, or is bytedict or runlength encoded");
                }
                change.alter(format!("ALTER COLUMN {name} TYPE {}", new.ty));
            }
            (before, after) => {
                change.rebuild("ALTER changes no type, other than to widen a VARCHAR");
                if !before
                    .ok()
                    .zip(after.ok())
                    .is_some_and(|(before, after)| holds_all(after, before))
                {
                    change.warnings.push(format!(
                        "{} may be rounded, cut or refused as {}; check how the script converts it",
                        new.name, new.ty
                    ));
                }
            }
        }
    }
    if let Some(encoding) = new.encoding.filter(|_| is_reencoded) {
        if table.design.interleaved {
            change.rebuild("ALTER changes no encoding under an interleaved sort key");
        }
        change.alter(format!("ALTER COLUMN {name} ENCODE {encoding}"));
    }
}

fn holds_all(wide: RedshiftType, narrow: RedshiftType) -> bool {
    let digits = |ty| match ty {
        RedshiftType::SmallInt => Some((5, 0)),
        RedshiftType::Integer => Some((10, 0)),
        RedshiftType::BigInt => Some((19, 0)),
        RedshiftType::Decimal { precision, scale } => Some((precision - scale, scale)),
        _ => None,
    };
    let keeps_digits = digits(wide)
        .zip(digits(narrow))
        .is_some_and(|(wide, narrow)| wide.0 > narrow.0 && wide.1 >= narrow.1);
    keeps_digits || (narrow, wide) == (RedshiftType::Date, RedshiftType::Timestamp)
}

fn compare_designs(old: &DesignModel, new: &DesignModel, change: &mut Change) {
    let list = |columns: &[Text]| columns.iter().map(|name| column_name(name)).join(", ");
    let distribution = |design: &DesignModel| match &design.dist_key {
        Some(key) => format!("DISTSTYLE KEY DISTKEY {}", column_name(key)),
        None => format!("DISTSTYLE {}", design.dist_style.to_ascii_uppercase()),
    };
    let sorting = |design: &DesignModel| match (&design.sort_key[..], design.interleaved) {
        ([], _) => "SORTKEY AUTO".to_owned(),
        (key, is_interleaved) => {
            format!("{}SORTKEY ({})", if is_interleaved { "INTERLEAVED " } else { "" }, list(key))
        }
    };
    for (before, after) in [(distribution(old), distribution(new)), (sorting(old), sorting(new))] {
        if !before.eq_ignore_ascii_case(&after) {
            change.details.push(format!("{before} becomes {after}"));
            if old.interleaved || new.interleaved {
                change.rebuild("ALTER changes no key of a table with an interleaved sort key");
            }
            change.alter(format!("ALTER {after}"));
        }
    }
    if old.skips_backup != new.skips_backup {
        change
            .details
            .push(format!("BACKUP becomes {}", if new.skips_backup { "NO" } else { "YES" }));
        change.rebuild("ALTER does not change BACKUP");
    }
}

/// The keys that are declared, which the printer gives a line each.
fn compare_keys((old, new): (&str, &str), change: &mut Change) {
    let keys = |definition: &'_ str| {
        let lines = definition.lines().map(|line| line.trim().trim_end_matches(',').to_owned());
        lines
            .filter(|line| {
                ["PRIMARY KEY (", "UNIQUE (", "FOREIGN KEY ("]
                    .iter()
                    .any(|start| line.starts_with(start))
            })
            .collect_vec()
    };
    let (old, new) = (keys(old), keys(new));
    let lacks =
        |keys: &[String], key: &String| !keys.iter().any(|own| own.eq_ignore_ascii_case(key));
    for key in old.iter().filter(|key| lacks(&new, key)) {
        change.details.push(format!("{key} is dropped"));
        change.rebuild("a key is dropped by a name that Redshift chose");
    }
    for key in new.iter().filter(|key| lacks(&old, key)) {
        change
            .details
            .push(format!("{key} is added; Redshift will trust it, so check the rows first"));
        change.alter(format!("ADD {key}"));
    }
}
