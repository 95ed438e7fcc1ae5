//! The estimates behind the decisions, for the manifest.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use terashift_convert::redshift_column_name;
use terashift_ir::tuning::{BeforeAndAfter, JoinEdge, JoinEnd, RunnerUp, TableTuning, Tuning};
use terashift_ir::{ColumnOrigin, ObjectId};

use crate::candidates::layout;
use crate::decision::Decisions;
use crate::distribution::Placement;
use crate::model::{Estimator, Layout, Step, members};
use crate::schema::Profile;
use crate::{Facts, words};

/// What one design does with the workload.
#[derive(Default)]
struct Traffic {
    bytes: f64,
    /// Runs and bytes, by the two columns.
    joins: BTreeMap<(ColumnOrigin, ColumnOrigin), (f64, f64)>,
}

pub(crate) fn tuning(placement: &Placement, decisions: &Decisions, facts: &Facts) -> Tuning {
    let mut mechanical = vec![Layout::Scattered; facts.schema.object_count()];
    for table in facts.schema.tables() {
        mechanical[table.id.0 as usize] = layout(&table.mechanical.distribution, table);
    }
    let chosen = |id| placement.choice(id).layout;
    let (before, after) =
        rayon::join(|| traffic(facts, |id| mechanical[id.0 as usize]), || traffic(facts, chosen));

    let sized = || facts.schema.tables().filter(|table| table.is_sized);
    let copies =
        |id| if chosen(id) == Layout::Everywhere { facts.cluster.nodes as f64 } else { 1.0 };
    let is_known = |table: &&Profile| {
        table.is_sized || facts.uses[table.id].reads > 0.0 || decisions.get(table.id).is_some()
    };
    let known = facts.schema.tables().filter(is_known).collect_vec();
    Tuning {
        bytes_moved: pair(before.bytes, after.bytes),
        bytes_stored: pair(
            sized().map(|table| table.bytes).sum(),
            sized().map(|table| table.bytes * copies(table.id)).sum(),
        ),
        is_exact: placement.solution.is_exact,
        tables: known
            .par_iter()
            .map(|table| table_tuning(table, placement, decisions, facts))
            .collect(),
        joins: join_graph(&before, &after, facts),
        ..Tuning::default()
    }
}

fn pair(mechanical: f64, optimized: f64) -> BeforeAndAfter {
    BeforeAndAfter { mechanical: mechanical as u64, optimized: optimized as u64 }
}

fn traffic(facts: &Facts, layout: impl Fn(ObjectId) -> Layout) -> Traffic {
    let mut traffic = Traffic::default();
    for demand in facts.demands {
        let observe = |step: Step| {
            // The bytes of a join on several columns go to the one with most values.
            let main = members(step.keys).max_by_key(|&class| step.block.classes[class].distinct);
            for class in members(step.keys) {
                let [left, right] = [step.left, step.right].map(|side| {
                    let columns = step.block.origins(class, side).into_iter();
                    columns.max_by_key(|column| facts.schema[column.table].rows as u64)
                });
                let Some((left, right)) = left.zip(right) else { continue };
                let (runs, bytes) =
                    traffic.joins.entry((left.min(right), left.max(right))).or_default();
                *runs += demand.runs;
                *bytes += if Some(class) == main { demand.runs * step.bytes } else { 0.0 };
            }
        };
        traffic.bytes +=
            demand.runs * Estimator::new(facts.cluster, &layout, observe).bytes_moved(demand.block);
    }
    traffic
}

fn join_graph(before: &Traffic, after: &Traffic, facts: &Facts) -> Vec<JoinEdge> {
    let end = |column: ColumnOrigin| JoinEnd {
        object: column.table.0,
        column: facts.schema.column_name(column).text.clone(),
    };
    let edge = |columns: &(ColumnOrigin, ColumnOrigin)| {
        let [before, after] =
            [before, after].map(|traffic| traffic.joins.get(columns).copied().unwrap_or_default());
        JoinEdge {
            left: end(columns.0),
            right: end(columns.1),
            runs: before.0.max(after.0) as u64,
            bytes_moved: pair(before.1, after.1),
        }
    };
    let edges = before.joins.keys().merge(after.joins.keys()).dedup().map(edge);
    edges.sorted_by_key(|edge| std::cmp::Reverse(edge.bytes_moved.mechanical)).collect()
}

fn table_tuning(
    table: &Profile,
    placement: &Placement,
    decisions: &Decisions,
    facts: &Facts,
) -> TableTuning {
    let runner_up = placement.runner_up(table.id, facts).map(|(choice, extra)| RunnerUp {
        distribution: words::distribution(&choice.distribution),
        extra_bytes: extra as i64,
    });
    let widths = decisions.get(table.id).into_iter().flat_map(|decision| &decision.widths);
    TableTuning {
        object: table.id.0,
        rows: table.is_sized.then_some(table.rows as u64),
        bytes: table.is_sized.then_some(table.bytes as u64),
        logged_reads: facts.uses[table.id].logged_reads as u64,
        is_written: facts.uses[table.id].writes > 0.0,
        saving: placement.extra_bytes(
            table.id,
            layout(&table.mechanical.distribution, table),
            facts,
        ) as u64,
        runner_up,
        narrowed: widths.map(|(name, _)| redshift_column_name(name).text).collect(),
        ruled_out: placement.of(table.id).ruled_out.clone(),
        missing: missing_evidence(table, placement, facts),
    }
}

fn missing_evidence(table: &Profile, placement: &Placement, facts: &Facts) -> Vec<String> {
    let keys = placement.of(table.id).choices.iter().filter_map(|choice| match choice.layout {
        Layout::Key(column) if !table.is_unique(column) && table.statistics(column).is_none() => {
            Some(table.column_name(column))
        }
        _ => None,
    });
    let uncounted = words::list(keys, 4);
    [
        (!table.is_sized).then(|| "its size".to_owned()),
        (!uncounted.is_empty()).then(|| format!("statistics on {uncounted}")),
        (facts.uses[table.id].reads == 0.0).then(|| "a query that reads it".to_owned()),
        (!facts.has_log).then(|| "a query log".to_owned()),
    ]
    .into_iter()
    .flatten()
    .collect()
}
