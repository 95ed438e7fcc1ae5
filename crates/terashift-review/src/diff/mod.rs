//! Compares two conversions object by object, so that formatting, comments and moves are no change.

mod migration;
mod render;
mod table;

use std::collections::BTreeSet;

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;
use terashift_ir::{ObjectKind, Severity};

pub use self::migration::{SCRIPT_HEADER, migration_script};
use crate::{Manifest, ObjectRecord, sql_text};

/// More than anyone reads, and a bound on the work for each change.
const MAX_DEPENDANTS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Diff<'a> {
    /// In name order.
    pub changes: Vec<Change<'a>>,
    pub unchanged: usize,
}

#[derive(Debug, Serialize)]
pub struct Change<'a> {
    pub name: &'a str,
    pub kind: ObjectKind,
    pub action: Action,
    /// Why Redshift cannot change it in place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebuilt_because: Vec<String>,
    /// What a person must check in the migration script.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    pub causes: Vec<String>,
    /// Columns, types, keys, encodings and findings.
    pub details: Vec<String>,
    /// A unified diff of a definition that is not a table's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body: String,
    /// The nearest first.
    pub dependants: Vec<&'a str>,
    #[serde(skip)]
    old: Option<&'a ObjectRecord>,
    /// The statements that change a table in place.
    #[serde(skip)]
    alterations: Vec<table::Alteration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Create,
    /// Redshift changes it in place.
    Alter,
    Rebuild,
    Drop,
    /// Only its findings change, or `deploy.sql` leaves it out.
    Review,
}

/// One side of a comparison.
struct Side<'a> {
    manifest: &'a Manifest,
    users: Vec<Vec<u32>>,
}

impl<'a> Diff<'a> {
    pub fn between(old: &'a Manifest, new: &'a Manifest) -> Diff<'a> {
        let by_name = |manifest: &'a Manifest| {
            (0..)
                .zip(&manifest.objects)
                .map(|(id, object)| (object.name.to_lowercase(), id))
                .sorted()
        };
        let (old_side, new_side) = (Side::of(old), Side::of(new));
        let pairs = by_name(old)
            .merge_join_by(by_name(new), |a, b| a.0.cmp(&b.0))
            .map(|pair| pair.map_any(|old| old.1, |new| new.1))
            .collect_vec();
        let changes =
            pairs.iter().filter_map(|pair| Change::of(pair, &old_side, &new_side)).collect_vec();
        Diff { unchanged: pairs.len() - changes.len(), changes }
    }
}

impl<'a> Change<'a> {
    fn of(ids: &EitherOrBoth<u32>, old_side: &Side<'a>, new_side: &Side<'a>) -> Option<Change<'a>> {
        let (old_id, new_id) = ids.left_and_right();
        let (old, new) =
            (old_id.map(|id| old_side.object(id)), new_id.map(|id| new_side.object(id)));
        let object = new.or(old)?;
        let mut change = Change {
            name: &object.name,
            kind: object.kind,
            action: Action::Review,
            rebuilt_because: Vec::new(),
            warnings: Vec::new(),
            causes: vec!["source".to_owned()],
            details: Vec::new(),
            body: String::new(),
            dependants: Vec::new(),
            old,
            alterations: Vec::new(),
        };
        match (old.filter(|old| old.is_deployed()), new) {
            (Some(old), Some(new)) if new.is_deployed() => change.compare(old, new),
            (None, Some(new)) if new.is_deployed() => change.action = Action::Create,
            (Some(_), None) => change.action = Action::Drop,
            (None, Some(new))
                if old.is_some_and(|old| {
                    sql_text::is_same_code(&old.definition, &new.definition)
                }) => {}
            (_, Some(new)) => change.details.extend(new.obstacle.as_ref().map(|obstacle| {
                format!("not deployed: it {}", new_side.manifest.explain(obstacle))
            })),
            (None, None) => change.details.push("removed; it was not deployed".to_owned()),
        }
        let (before, after) = (old_side.findings(old), new_side.findings(new));
        change
            .details
            .extend(after.difference(&before).map(|finding| format!("new finding: {finding}")));
        change.details.extend(
            before
                .difference(&after)
                .filter(|_| new.is_some())
                .map(|finding| format!("finding gone: {finding}")),
        );
        if change.action == Action::Review && change.details.is_empty() {
            return None;
        }

        if let Some((old, new)) = old.zip(new) {
            change.causes = causes((old_side.manifest, old), (new_side.manifest, new), &change);
        }
        if change.details.is_empty() || object.table.is_none() || object.is_overridden {
            let definition = |object: Option<&'a ObjectRecord>| {
                object.map_or(String::new(), |object| format!("{}\n", object.definition))
            };
            change.body = similar::TextDiff::from_lines(definition(old), definition(new))
                .unified_diff()
                .context_radius(2)
                .to_string();
        }
        change.dependants = new_id.map_or_else(
            || old_id.map(|id| old_side.dependants(id)),
            |id| Some(new_side.dependants(id)),
        )?;
        Some(change)
    }

    fn compare(&mut self, old: &ObjectRecord, new: &ObjectRecord) {
        if sql_text::is_same_code(&old.definition, &new.definition)
            && old.table.as_ref().map(|table| table.is_set)
                == new.table.as_ref().map(|table| table.is_set)
        {
            return;
        }
        if old.kind != new.kind {
            self.rebuilt_because.push(format!("it was a {}", old.kind));
        } else if !old.target.eq_ignore_ascii_case(&new.target) {
            self.rebuilt_because.push(format!("it was called {}", old.target));
        } else if new.kind == ObjectKind::Table && (old.is_overridden || new.is_overridden) {
            self.rebuilt_because.push("its definition is hand-written".to_owned());
        } else if new.kind == ObjectKind::JoinIndex
            || new.kind == ObjectKind::View && (old.is_bound_view() || new.is_bound_view())
        {
            self.rebuilt_because.push("Redshift binds it to its tables' columns".to_owned());
        }
        if let Some((before, after)) = old.table.as_ref().zip(new.table.as_ref()) {
            table::compare(before, after, (&old.definition, &new.definition), self);
        }
        if new.kind == ObjectKind::Table
            && self.details.is_empty()
            && self.rebuilt_because.is_empty()
        {
            self.rebuilt_because.push("no ALTER makes this change".to_owned());
        }
        self.action = if self.rebuilt_because.is_empty() { Action::Alter } else { Action::Rebuild };
    }
}

/// Each input that differs and could have made the change.
fn causes(
    (old_manifest, old): (&Manifest, &ObjectRecord),
    (manifest, new): (&Manifest, &ObjectRecord),
    change: &Change,
) -> Vec<String> {
    let (before, after) = (&old_manifest.inputs, &manifest.inputs);
    let is_tuning = new.table.is_some();
    let found = [
        (
            old_manifest.definer(old).source_hash != manifest.definer(new).source_hash,
            "source".to_owned(),
        ),
        (old.is_overridden || new.is_overridden, "override".to_owned()),
        (before.configuration_hash != after.configuration_hash, "configuration".to_owned()),
        (is_tuning && before.inventory_hash != after.inventory_hash, "inventory".to_owned()),
        (is_tuning && before.optimized != after.optimized, "optimization".to_owned()),
        (
            old_manifest.terashift_version != manifest.terashift_version,
            format!(
                "terashift version {} to {}",
                old_manifest.terashift_version, manifest.terashift_version
            ),
        ),
    ];
    let found =
        found.into_iter().filter_map(|(differs, cause)| differs.then_some(cause)).collect_vec();
    let elsewhere = if change.kind == ObjectKind::Table {
        "source of its ALTERs or of the queries that use it"
    } else {
        "source of what it uses"
    };
    if found.is_empty() { vec![elsewhere.to_owned()] } else { found }
}

impl<'a> Side<'a> {
    fn of(manifest: &'a Manifest) -> Side<'a> {
        Side { manifest, users: manifest.users() }
    }

    fn object(&self, id: u32) -> &'a ObjectRecord {
        &self.manifest.objects[id as usize]
    }

    /// Notes come and go with other files, and change no result.
    fn findings(&self, object: Option<&ObjectRecord>) -> BTreeSet<String> {
        let findings =
            object.into_iter().flat_map(|object| &self.manifest.definer(object).findings);
        findings
            .filter(|finding| finding.severity > Severity::Note)
            .map(|finding| {
                format!(
                    "{} [{}] {}",
                    finding.severity,
                    finding.rule,
                    finding.consequence.lines().next().unwrap_or_default()
                )
            })
            .collect()
    }

    fn dependants(&self, id: u32) -> Vec<&'a str> {
        let (mut found, mut next) = (vec![id], 0);
        while let Some(&reached) = found.get(next).filter(|_| found.len() <= MAX_DEPENDANTS) {
            for &user in self.users[reached as usize].iter().take(MAX_DEPENDANTS) {
                if !found.contains(&user) {
                    found.push(user);
                }
            }
            next += 1;
        }
        found[1..].iter().take(MAX_DEPENDANTS).map(|&id| self.object(id).name.as_str()).collect()
    }
}
