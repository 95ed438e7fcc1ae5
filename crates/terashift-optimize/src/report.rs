//! The estimates behind the decisions, for the manifest.

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;
use terashift_ir::tuning::{BeforeAndAfter, JoinEdge, JoinEnd, RunnerUp, TableTuning, Tuning};
use terashift_ir::{ColumnOrigin, ObjectId};

use crate::decision::Decisions;
use crate::distribution::Placement;
use crate::model::{Block, Estimator, Inputs, Layout, Step, members};
use crate::schema::Profile;
use crate::{Facts, words};

/// What one design does with the workload.
pub(crate) struct Traffic {
    bytes: f64,
    /// In the order of their columns, and each once.
    joins: Vec<JoinTraffic>,
}

#[derive(Clone, Copy)]
struct JoinTraffic {
    columns: (ColumnOrigin, ColumnOrigin),
    runs: f64,
    bytes: f64,
}

pub(crate) fn mechanical_traffic(facts: &Facts) -> Traffic {
    traffic(facts, |id| facts.schema[id].mechanical_layout)
}

pub(crate) fn tuning(
    before: &Traffic,
    placement: &Placement,
    decisions: &Decisions,
    facts: &Facts,
) -> Tuning {
    let chosen = |id| placement.choice(id).layout;
    let sized = || facts.schema.tables().filter(|table| table.is_sized);
    let copies =
        |id| if chosen(id) == Layout::Everywhere { facts.cluster.nodes as f64 } else { 1.0 };
    let is_known = |table: &&Profile| {
        table.is_sized || facts.uses[table.id].reads > 0.0 || decisions.get(table.id).is_some()
    };
    let known = facts.schema.tables().filter(is_known).collect_vec();
    let of_table = |table: &&Profile| table_tuning(table, placement, decisions, facts);
    let ((bytes_moved, joins), tables) = rayon::join(
        || {
            let after = traffic(facts, chosen);
            (pair(before.bytes, after.bytes), join_graph(before, &after, facts))
        },
        || known.par_iter().map(of_table).collect(),
    );
    Tuning {
        bytes_moved,
        bytes_stored: pair(
            sized().map(|table| table.bytes).sum(),
            sized().map(|table| table.bytes * copies(table.id)).sum(),
        ),
        is_exact: placement.solution.is_exact,
        tables,
        joins,
        ..Tuning::default()
    }
}

fn pair(mechanical: f64, optimized: f64) -> BeforeAndAfter {
    BeforeAndAfter { mechanical: mechanical as u64, optimized: optimized as u64 }
}

fn traffic(facts: &Facts, layout: impl Fn(ObjectId) -> Layout) -> Traffic {
    let (mut bytes, mut joins) = (0.0, Vec::new());
    for demand in facts.demands {
        let observe = |step: Step| {
            // The bytes of a join on several columns go to the one with most values.
            let main = members(step.keys).max_by_key(|&class| step.block.classes[class].distinct);
            for class in members(step.keys) {
                let ends =
                    [step.left, step.right].map(|side| largest(step.block, class, side, facts));
                let [Some(left), Some(right)] = ends else { continue };
                joins.push(JoinTraffic {
                    columns: (left.min(right), left.max(right)),
                    runs: demand.runs,
                    bytes: if Some(class) == main { demand.runs * step.bytes } else { 0.0 },
                });
            }
        };
        bytes +=
            demand.runs * Estimator::new(facts.cluster, &layout, observe).bytes_moved(demand.block);
    }
    joins.sort_by_key(|join| join.columns);
    let add = |a: JoinTraffic, b: JoinTraffic| match a.columns == b.columns {
        true => Ok(JoinTraffic { runs: a.runs + b.runs, bytes: a.bytes + b.bytes, ..a }),
        false => Err((a, b)),
    };
    Traffic { bytes, joins: joins.into_iter().coalesce(add).collect() }
}

/// The column of the largest table through which `inputs` belong to a class.
fn largest(block: &Block, class: usize, inputs: Inputs, facts: &Facts) -> Option<ColumnOrigin> {
    let rows = |column: ColumnOrigin| facts.schema[column.table].rows as u64;
    let mut largest = None;
    block.for_each_origin(class, inputs, &mut |column| {
        largest = largest.filter(|&own| rows(own) > rows(column)).or(Some(column));
    });
    largest
}

fn join_graph(before: &Traffic, after: &Traffic, facts: &Facts) -> Vec<JoinEdge> {
    let end = |column: ColumnOrigin| JoinEnd {
        object: column.table.0,
        column: facts.schema.column_name(column).text.clone(),
    };
    let edge = |both: EitherOrBoth<&JoinTraffic>| {
        let (left, right) = both.into_left().columns;
        let (before, after) =
            both.map_any(|own| (own.runs, own.bytes), |own| (own.runs, own.bytes)).or_default();
        JoinEdge {
            left: end(left),
            right: end(right),
            runs: before.0.max(after.0) as u64,
            bytes_moved: pair(before.1, after.1),
        }
    };
    let both = before.joins.iter().merge_join_by(&after.joins, |a, b| a.columns.cmp(&b.columns));
    both.map(edge).sorted_by_key(|edge| std::cmp::Reverse(edge.bytes_moved.mechanical)).collect()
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
        saving: placement.extra_bytes(table.id, table.mechanical_layout, facts) as u64,
        runner_up,
        narrowed: widths.map(|(name, _)| name.text.clone()).collect(),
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
