//! Checks that SET tables and unique keys still hold after a job, since Redshift would not.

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
        manifest.objects[id as usize]
            .table
            .as_ref()
            .is_some_and(|table| table.is_set || !table.unique_keys.is_empty())
    });
    reached
}

/// Each statement that left duplicates, with what to tell the user.
pub(super) fn broken(
    tables: &BTreeMap<u32, usize>,
    engine: &Engine,
    estate: &Estate,
) -> Vec<(usize, String)> {
    let mut session = engine.session();
    let mut check = |(&id, &writer): (&u32, &usize)| {
        let object = &estate.manifest.objects[id as usize];
        object.table.as_ref()?.distinct_columns().into_iter().find_map(|columns| {
            let list = columns.iter().map(|column| column_name(column)).join(", ");
            let query = format!("SELECT 1 FROM {} GROUP BY {list} HAVING COUNT(*) > 1", object.target);
            let duplicates = session.execute(&estate.stand_ins.name(&query)).ok()?.result?.rows.len();
            (duplicates > 0).then(|| (writer, format!("after two runs of this job, {} has duplicates in ({list}), which Teradata never allows", object.name)))
        })
    };
    tables.iter().filter_map(&mut check).collect()
}
