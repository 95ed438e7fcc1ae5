//! Checks that SET tables, unique keys and CHECKs still hold after a job, since Redshift would not.

use std::collections::BTreeMap;

use itertools::Itertools;
use terashift_engine::Engine;
use terashift_review::Manifest;
use terashift_review::sql_text::column_name;

use super::Estate;
use super::job::Job;

/// The tables with a guarantee that the job's `writers` may reach, each with the last that does.
pub(super) fn at_stake(job: &Job, writers: &[usize], manifest: &Manifest) -> BTreeMap<u32, usize> {
    let mut reached = BTreeMap::new();
    for &writer in writers.iter().rev() {
        // An edit may have moved a write, or changed its table.
        let statements = if job.is_edited {
            &job.record.statements[..]
        } else {
            &job.record.statements[writer..=writer]
        };
        let mut pending = statements
            .iter()
            .flat_map(|statement| &statement.uses)
            .copied()
            .chain(job.objects.iter().copied())
            .collect_vec();
        while let Some(id) = pending.pop() {
            reached.entry(id).or_insert_with(|| {
                pending.extend(&manifest.objects[id as usize].dependencies);
                writer
            });
        }
    }
    reached.retain(|&id, _| {
        manifest.objects[id as usize].table.as_ref().is_some_and(|table| {
            table.is_set || !table.unique_keys.is_empty() || !table.offences.is_empty()
        })
    });
    reached
}

/// Each statement that broke one, with what to tell the user.
pub(super) fn broken(
    tables: &BTreeMap<u32, usize>,
    engine: &Engine,
    estate: &Estate,
) -> Vec<(usize, String)> {
    let mut session = engine.session();
    let mut check = |(&id, &writer): (&u32, &usize)| {
        let object = &estate.manifest.objects[id as usize];
        let table = object.table.as_ref()?;
        let duplicates = table.distinct_columns().into_iter().map(|columns| {
            let list = columns.iter().map(|column| column_name(column)).join(", ");
            (format!("GROUP BY {list} HAVING COUNT(*) > 1"), format!("duplicates in ({list})"))
        });
        let offences = table.offences.iter().map(|offence| {
            (format!("WHERE {offence}"), format!("a row that breaks a CHECK, with {offence}"))
        });
        let (_, fault) = duplicates.chain(offences).find(|(clause, _)| {
            let query = format!("SELECT 1 FROM {} {clause}", object.target);
            let outcome = session.execute(&estate.stand_ins.name(&query));
            outcome.is_ok_and(|own| own.result.is_some_and(|result| !result.rows.is_empty()))
        })?;
        let name = &object.name;
        Some((
            writer,
            format!("after two runs of this job, {name} has {fault}, which Teradata never allows"),
        ))
    };
    tables.iter().filter_map(&mut check).collect()
}
