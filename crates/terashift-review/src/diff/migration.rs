//! The script that takes a cluster from one conversion to the next, and keeps its rows.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use terashift_ir::{MAX_NAME_BYTES, ObjectKind};
use terashift_redshift::commented;

use super::{Action, Change, Diff};
use crate::sql_text::column_name;
use crate::{ColumnModel, Manifest, ObjectRecord};

/// The first line of every migration script.
pub const SCRIPT_HEADER: &str = "-- A migration written by terashift diff, for psql or RSQL.\n";

struct Script {
    text: String,
    is_destructive: bool,
}

/// `support` creates the new conversion's support routines. What loses data is commented out unless
/// `is_destructive`.
pub fn migration_script(
    diff: &Diff,
    (old, new): (&Manifest, &Manifest),
    support: &str,
    is_destructive: bool,
) -> String {
    let mut script =
        Script { text: format!("{SCRIPT_HEADER}\\set ON_ERROR_STOP on\n"), is_destructive };
    if diff.changes.is_empty() {
        return script.text;
    }
    let schemas = new.schemas.iter().filter(|schema| !old.schemas.contains(schema));
    script.paragraph(
        &schemas.map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {schema};")).join("\n"),
    );
    script.paragraph(support);

    let changes: FxHashMap<_, _> =
        diff.changes.iter().map(|change| (change.name.to_lowercase(), change)).collect();
    let change_of = |object: &ObjectRecord| {
        changes
            .get(&object.name.to_lowercase())
            .copied()
            .filter(|change| change.action != Action::Review)
    };
    // A view that is bound to what changes would block the change, or follow the old table away.
    let mut unbound = FxHashSet::default();
    let mut drops = Vec::new();
    for object in
        old.in_deploy_order().filter(|object| object.is_deployed() && object.is_bound_view())
    {
        let mut needed = object.dependencies.iter().map(|&id| &old.objects[id as usize]);
        if change_of(object).is_some()
            || needed.any(|needed| {
                change_of(needed).is_some() || unbound.contains(&needed.name.to_lowercase())
            })
        {
            unbound.insert(object.name.to_lowercase());
            drops.push(drop_statement(object));
        }
    }
    script.paragraph(&drops.iter().rev().join("\n"));

    for object in new.in_deploy_order() {
        let is_unbound = unbound.contains(&object.name.to_lowercase());
        match change_of(object) {
            _ if !object.is_deployed() && is_unbound => script.paragraph(&commented(&format!(
                "{} was dropped above, and cannot be created again yet.",
                object.name
            ))),
            Some(change) => script.change(change, object, is_unbound),
            None if is_unbound => script.paragraph(&object.definition),
            None => {}
        }
    }
    let dropped = old
        .in_deploy_order()
        .rev()
        .filter(|object| change_of(object).is_some_and(|change| change.action == Action::Drop));
    for object in dropped.filter(|object| !unbound.contains(&object.name.to_lowercase())) {
        script.destructive(&drop_statement(object));
    }
    script.text
}

impl Script {
    fn paragraph(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.extend(["\n", text.trim_end(), "\n"]);
        }
    }

    fn destructive(&mut self, statement: &str) {
        let kept = commented(&format!(
            "Destructive, so it runs only from a script written with --destructive:\n{statement}"
        ));
        self.paragraph(if self.is_destructive { statement } else { &kept });
    }

    fn change(&mut self, change: &Change, new: &ObjectRecord, is_unbound: bool) {
        self.paragraph(&commented(&format!("{} {} {}", change.action, change.kind, change.name)));
        self.text
            .extend(change.warnings.iter().map(|warning| commented(&format!("CHECK: {warning}."))));
        match change.old.filter(|old| old.is_deployed() && !is_unbound) {
            Some(old) if old.kind == ObjectKind::Table && change.action == Action::Rebuild => {
                self.rebuild(old, new)
            }
            Some(_) if new.kind == ObjectKind::Table && change.action == Action::Alter => {
                let statement = |clause: &str| format!("ALTER TABLE {} {clause};", new.target);
                let (lossy, safe): (Vec<_>, Vec<_>) =
                    change.alterations.iter().partition(|own| own.loses_data);
                self.text.extend(safe.iter().map(|own| statement(&own.clause) + "\n"));
                lossy.iter().for_each(|own| self.destructive(&statement(&own.clause)));
            }
            // Other parameters or another result would leave the old routine beside the new one.
            Some(old) if change.action == Action::Rebuild || signature(old) != signature(new) => {
                self.text +=
                    &format!("BEGIN;\n{}\n{}\nCOMMIT;\n", drop_statement(old), new.definition);
            }
            _ => self.text += &format!("{}\n", replacing(&new.definition)),
        }
    }

    /// The old table stays, under another name, until someone drops it.
    fn rebuild(&mut self, old: &ObjectRecord, new: &ObjectRecord) {
        let (schema, name) = split_name(&old.target);
        let suffix = format!(
            "_before_{:08x}",
            crc32fast::hash([&old.definition[..], &new.definition].concat().as_bytes())
        );
        let stem = name.trim_matches('"').replace("\"\"", "\"");
        let kept_name = column_name(&format!(
            "{}{suffix}",
            &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - suffix.len())]
        ));
        let kept = format!("{schema}{kept_name}");

        let columns = old
            .table
            .iter()
            .zip(&new.table)
            .flat_map(|(before, after)| {
                after
                    .columns
                    .iter()
                    .filter_map(|column| Some((before.column(&column.name)?, column)))
            })
            .collect_vec();
        let copy = copy_statement(old, new, &columns, &kept);
        let has_old_identity = columns.iter().any(|(_, column)| column.identity.is_some());
        let creation = new.reseeded_from(&kept).filter(|_| has_old_identity).map_or_else(
            || new.definition.clone(),
            // Only GENERATED BY DEFAULT takes the old rows' values from an INSERT.
            |(query, definition)| {
                format!(
                    "{query}\n{}",
                    definition
                        .replace(" GENERATED BY DEFAULT AS IDENTITY(", " IDENTITY(")
                        .replace(" IDENTITY(", " GENERATED BY DEFAULT AS IDENTITY(")
                )
            },
        );
        self.text += &format!(
            "-- Its grants and comments stay with the old table; give them again afterwards.\nBEGIN;\nALTER TABLE {} RENAME TO {kept_name};\n{creation}\n{copy}COMMIT;\n",
            old.target
        );
        self.destructive(&format!("DROP TABLE {kept};"));
    }
}

/// Fills `new` from the renamed table `kept`. `columns` are those that both have.
fn copy_statement(
    old: &ObjectRecord,
    new: &ObjectRecord,
    columns: &[(&ColumnModel, &ColumnModel)],
    kept: &str,
) -> String {
    let value = |(before, after): &(&ColumnModel, &ColumnModel)| {
        let name = column_name(&after.name);
        // A cast to text would cut what does not fit, where an assignment refuses it.
        let is_assigned = before.ty == after.ty || after.ty.contains("CHAR");
        if is_assigned { name } else { format!("CAST({name} AS {})", after.ty) }
    };
    let target = &new.target;
    match columns {
        _ if new.kind != ObjectKind::Table => String::new(),
        [] if new.table.is_some() && old.table.is_some() => String::new(),
        [] => format!("INSERT INTO {target} SELECT * FROM {kept};\n"),
        _ => {
            let names = columns.iter().map(|(_, column)| column_name(&column.name)).join(", ");
            let values = columns.iter().map(value).join(", ");
            format!("INSERT INTO {target} ({names})\nSELECT {values}\nFROM {kept};\n")
        }
    }
}

/// The schema with its dot, and the rest.
fn split_name(target: &str) -> (&str, &str) {
    let is_outside_quotes = |dot: &usize| target[..*dot].matches('"').count().is_multiple_of(2);
    target.split_at(
        target
            .rmatch_indices('.')
            .map(|(dot, _)| dot)
            .find(is_outside_quotes)
            .map_or(0, |dot| dot + 1),
    )
}

fn replacing(definition: &str) -> String {
    let replace = |text: String, kind: &&str| {
        text.replacen(
            &format!("CREATE {kind} "),
            &format!("CREATE OR REPLACE {kind} "),
            usize::from(text.starts_with(&format!("CREATE {kind} "))),
        )
    };
    ["VIEW", "PROCEDURE", "FUNCTION"].iter().fold(definition.to_owned(), replace)
}

/// A routine's parameters and result.
fn signature(object: &ObjectRecord) -> Option<&str> {
    let header = object.definition.split('$').next().filter(|_| {
        matches!(object.kind, ObjectKind::Macro | ObjectKind::Procedure | ObjectKind::Function)
    })?;
    Some(&header[header.find('(')?..])
}

fn drop_statement(object: &ObjectRecord) -> String {
    let parameters = signature(object).and_then(|signature| {
        let mut depth = 0;
        signature
            .find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            })
            .map(|end| &signature[..=end])
    });
    let kind = match object.kind {
        ObjectKind::Macro | ObjectKind::Procedure => "PROCEDURE".to_owned(),
        ObjectKind::JoinIndex => "MATERIALIZED VIEW".to_owned(),
        kind => kind.to_string().to_uppercase(),
    };
    format!("DROP {kind} {}{};", object.target, parameters.unwrap_or_default())
}
