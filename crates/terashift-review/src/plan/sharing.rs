//! The databases that only read from others, and so can run on compute of their own over a data share.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::json;
use terashift_ir::ObjectKind;

use super::{Item, PlanScript, Section, is_plain};
use crate::{Manifest, ObjectRecord};

const WRITES: [&str; 5] = ["insert", "update", "delete", "merge", "upsert"];

#[derive(Default)]
struct Schema {
    /// What its objects need in other schemas.
    reads: BTreeSet<u32>,
    readers: usize,
    /// Another schema needs it, or it may write to one.
    is_tied: bool,
}

pub(super) fn section(manifest: &Manifest) -> Section {
    let object = |id: &u32| &manifest.objects[*id as usize];
    let homes = manifest.objects.iter().map(schema_of).collect_vec();
    let mut schemas = BTreeMap::<&str, Schema>::new();
    for (own, home) in manifest.objects.iter().zip(&homes) {
        let others = own.dependencies.iter().filter(|id| homes[**id as usize] != *home);
        let others = others.filter(|id| object(id).kind != ObjectKind::Database).collect_vec();
        others
            .iter()
            .for_each(|id| schemas.entry(&homes[**id as usize]).or_default().is_tied = true);
        if !others.is_empty() {
            let schema = schemas.entry(home).or_default();
            // A routine may write to what it uses.
            schema.is_tied |= !matches!(own.kind, ObjectKind::View | ObjectKind::JoinIndex);
            schema.readers += 1;
            schema.reads.extend(others);
        }
    }
    let writes = manifest.statements().filter(|(_, own)| WRITES.contains(&own.kind.as_str()));
    for (_, write) in writes {
        let used = write.uses.iter().map(|id| homes[*id as usize].as_str());
        if !used.clone().all_equal() {
            used.for_each(|home| schemas.entry(home).or_default().is_tied = true);
        }
    }

    let consumers = schemas.iter().filter(|(name, own)| !own.is_tied && is_plain(name));
    let mut items = consumers.map(|(name, schema)| item(name, schema, manifest)).collect_vec();
    if items.is_empty() {
        items.push(Item {
            name: "Data shares".into(),
            summary: "none, because no database only reads from others".into(),
            evidence: vec![format!("The dependency graph has {} objects.", manifest.objects.len())],
            ..Item::default()
        });
    }
    Section { title: "Sharing", items, collect: Vec::new() }
}

fn schema_of(object: &ObjectRecord) -> String {
    object.target.rsplit_once('.').map_or("public", |(schema, _)| schema).to_lowercase()
}

fn item(name: &str, schema: &Schema, manifest: &Manifest) -> Item {
    let shared = schema.reads.iter().map(|id| &manifest.objects[*id as usize]);
    let sources: BTreeSet<_> = shared.clone().map(schema_of).collect();
    let add = |what: String| format!("ALTER DATASHARE {name}_share ADD {what};\n");
    let objects = shared.map(|object| match object.kind {
        ObjectKind::Function => format!("ALL FUNCTIONS IN SCHEMA {}", schema_of(object)),
        _ => format!("TABLE {}", object.target),
    });
    let added = sources
        .iter()
        .map(|source| format!("SCHEMA {source}"))
        .chain(objects.unique())
        .map(add)
        .join("");
    let producer = format!(
        "-- Run this on the cluster that holds the tables.\nCREATE DATASHARE {name}_share;\n{added}\
         GRANT USAGE ON DATASHARE {name}_share TO NAMESPACE '${{CONSUMER_NAMESPACE}}';\n"
    );
    let alias = |source: &String| {
        let literal = terashift_redshift::string_literal(source.trim_matches('"'));
        format!(
            "CREATE EXTERNAL SCHEMA {source} FROM REDSHIFT DATABASE '{name}_shared' SCHEMA {literal};\n"
        )
    };
    let consumer = format!(
        "-- Run this on the readers' own cluster or workgroup, then support.sql and the objects of {name}.\n\
         CREATE DATABASE {name}_shared FROM DATASHARE {name}_share OF NAMESPACE '${{PRODUCER_NAMESPACE}}';\n\
         -- These keep the two-part names that the views use.\n{}",
        sources.iter().map(alias).join("")
    );
    let script = |side: &str, text| PlanScript { path: format!("sharing/{name}.{side}.sql"), text };
    Item {
        name: name.to_owned(),
        summary: format!(
            "only reads from {}, so it can run on its own over a data share",
            sources.iter().join(", ")
        ),
        figures: json!({"reads_from": sources, "shared_objects": schema.reads.len()}),
        evidence: vec![format!(
            "{} of its views read {} of the others' objects. No other database needs it, and no job writes across the two.",
            schema.readers,
            schema.reads.len()
        )],
        assumptions: vec![
            "Both sides are RA3 or Serverless, in one account, and what reads it moves with it."
                .into(),
        ],
        scripts: vec![script("producer", producer), script("consumer", consumer)],
    }
}
