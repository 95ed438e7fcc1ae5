//! The manifest's record of each permanent object, with what keeps it from deploying.

use rayon::prelude::*;
use terashift_bind::{Object, Site};
use terashift_ir::{ObjectId, Status};
use terashift_redshift::print_object_name;
use terashift_review::{ObjectRecord, Obstacle, StatementRecord};

use super::Shared;
use super::definitions::Definition;
use super::file::ConvertedFile;

/// In the catalog's order. Takes the definitions out of `files`.
pub(super) fn records(files: &mut [ConvertedFile], shared: &Shared) -> Vec<ObjectRecord> {
    let mut definitions: Vec<_> = shared.catalog.objects().map(|_| None).collect();
    for (id, definition) in files.iter_mut().flat_map(|file| file.definitions.drain(..)) {
        definitions[id.0 as usize] = Some(definition);
    }
    let record = |(index, definition): (usize, Option<Definition>)| {
        let id = ObjectId(index as u32);
        let definition = definition.unwrap_or_else(|| Definition::of(id, None, None, shared));
        (definition.binds_late, record(shared.catalog.object(id), definition, files, shared))
    };
    let (binds_late, mut records): (Vec<_>, Vec<_>) =
        definitions.into_par_iter().enumerate().map(record).unzip();
    for &ObjectId(id) in shared.catalog.deploy_order() {
        let id = id as usize;
        if let Some(obstacle) = inherited(&records[id], binds_late[id], &records) {
            records[id].obstacle = Some(obstacle);
        }
    }
    records
}

fn record(
    object: &Object,
    definition: Definition,
    files: &[ConvertedFile],
    shared: &Shared,
) -> ObjectRecord {
    let index_of = |site: Site| files[site.script as usize].record_index[site.statement as usize];
    let statement = |site: Site| -> &StatementRecord {
        &files[site.script as usize].record.statements[index_of(site) as usize]
    };
    let creation = statement(object.site);
    let missing = creation.missing.first().map(|name| Obstacle::Missing {
        name: name.clone(),
        is_deployed: definition.binds_late && !definition.sql.is_empty(),
    });
    let obstacle = if !creation.status.is_converted() {
        Some(Obstacle::Unconverted)
    } else if object.is_conflicted {
        Some(Obstacle::Conflicting)
    } else if !object.cycle.is_empty() {
        Some(Obstacle::Cycle)
    } else {
        // A table's own columns are complete without the parents of its foreign keys.
        missing
            .filter(|_| definition.table.is_none())
            .or_else(|| definition.sql.is_empty().then_some(Obstacle::Unconverted))
    };
    ObjectRecord {
        name: object.name.to_string(),
        kind: object.kind,
        target: print_object_name(&terashift_convert::redshift_name(&object.name, shared.options)),
        status: object
            .changes
            .iter()
            .map(|&site| statement(site).status)
            .fold(creation.status, Status::max),
        file: object.site.script,
        statement: index_of(object.site),
        is_overridden: creation.override_file.is_some(),
        dependencies: object.dependencies.iter().map(|id| id.0).collect(),
        obstacle,
        definition: definition.sql,
        table: definition.table,
    }
}

/// The obstacle that an object takes from those that it needs. It names the root cause.
fn inherited(
    object: &ObjectRecord,
    binds_late: bool,
    records: &[ObjectRecord],
) -> Option<Obstacle> {
    // A table that spells out its columns needs nothing, whatever it was copied from.
    if !object.is_deployed() || object.table.is_some() {
        return None;
    }
    let mut needed = object.dependencies.iter().map(|&id| (id, &records[id as usize]));
    match needed.clone().find(|(_, needed)| !needed.is_deployed()) {
        Some((_, ObjectRecord { obstacle: Some(Obstacle::LeftOut(cause)), .. })) => {
            Some(Obstacle::LeftOut(*cause))
        }
        Some((cause, _)) => Some(Obstacle::LeftOut(cause)),
        None if object.obstacle.is_some() => None,
        None => needed.find_map(|(_, needed)| match &needed.obstacle {
            Some(Obstacle::Missing { name, .. }) => {
                Some(Obstacle::Missing { name: name.clone(), is_deployed: binds_late })
            }
            _ => None,
        }),
    }
}
