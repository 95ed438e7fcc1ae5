//! Works out which columns must share their values, so that joins find their rows.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use terashift_ir::{ColumnOrigin, DataType, ObjectId};

use super::queries::{Chosen, Constant, Mentions};
use super::values::{folded, is_dated, spelled};
use super::{Domain, Reference, TrialColumn, TrialTable};
use crate::candidates::is_small;
use crate::evidence::restriction::ASSUMED_DAYS;
use crate::model::{Inputs, members};
use crate::schema::{Profile, Schema, TEXT_OVERHEAD};

const ASSUMED_DISTINCT: f64 = 100.0;

/// By child and parent, the columns that are joined together.
type Composites = BTreeMap<(ObjectId, ObjectId), BTreeSet<(usize, usize)>>;

pub(super) fn describe(chosen: &Chosen, schema: &Schema) -> (Vec<TrialTable>, Vec<Domain>) {
    let (mut joins, mut composites) = (Vec::new(), Composites::new());
    for statement in &chosen.blocks {
        statement.for_each(&mut |block| {
            let classes =
                members(block.meeting_classes()).map(|class| block.origins(class, Inputs::MAX));
            let classes = classes.collect_vec();
            add_composites(&classes, schema, &mut composites);
            joins.extend(classes);
        });
    }
    let tables =
        parents_first(chosen.blocks.iter().flat_map(|block| block.tables()).collect(), &composites);

    let groups = joined_groups(&tables, &joins, chosen, schema);
    let mut domains =
        groups.iter().map(|columns| domain(columns, &chosen.columns, schema)).collect_vec();
    share_one_period(&mut domains);
    let numbered = groups
        .iter()
        .enumerate()
        .flat_map(|(at, columns)| columns.iter().map(move |&column| (column, at)));
    let domain_of: BTreeMap<_, _> = numbered.collect();

    let describe = |(at, &id): (usize, &ObjectId)| {
        let table = &schema[id];
        let column = |position| {
            let domain = domain_of.get(&ColumnOrigin { table: id, position }).copied();
            column(table, position, domain.map(|at| (at, &domains[at])))
        };
        let references = composites.iter().filter(|((child, _), _)| *child == id).filter_map(
            |((_, parent), columns)| {
                let parent = tables[..at].iter().position(|earlier| earlier == parent)?;
                Some(Reference { parent, columns: columns.iter().copied().collect() })
            },
        );
        let witness = |values: &BTreeMap<ColumnOrigin, Constant>| {
            let own = values.iter().filter(|(column, _)| column.table == id);
            let cell = |(column, constant): (&ColumnOrigin, _)| {
                let domain = &domains[*domain_of.get(column)?];
                let value = folded(&text(constant, domain.ty)?);
                let index = domain.sought.iter().position(|sought| folded(sought) == value)?;
                Some((column.position as usize, index as u32))
            };
            Some(own.filter_map(cell).collect_vec()).filter(|cells| !cells.is_empty())
        };
        TrialTable {
            object: id.0,
            rows: table.rows as u64,
            is_small: is_small(table),
            columns: table.positions().map(column).collect(),
            unique_keys: unique_keys(table).collect(),
            references: references.collect(),
            witnesses: chosen.witnesses.iter().filter_map(witness).unique().collect(),
        }
    };
    (tables.iter().enumerate().map(describe).collect(), domains)
}

/// The columns that need values, with those that are joined to one another together.
fn joined_groups(
    tables: &[ObjectId],
    joins: &[Vec<ColumnOrigin>],
    chosen: &Chosen,
    schema: &Schema,
) -> Vec<Vec<ColumnOrigin>> {
    let is_filled = |table: &Profile, position: u32| {
        let definition = &table.table.columns[position as usize];
        chosen.columns.contains_key(&ColumnOrigin { table: table.id, position })
            || definition.ty.not_null
            || table.table.unique_keys().any(|key| key.contains(&definition.name))
    };
    let filled = tables.iter().map(|&table| &schema[table]).flat_map(|table| {
        let columns = table.positions().filter(move |&position| is_filled(table, position));
        columns.map(|position| ColumnOrigin { table: table.id, position })
    });
    let filled = filled.sorted().collect_vec();
    let mut joined = UnionFind::new(filled.len());
    for columns in joins {
        let columns = columns.iter().filter_map(|column| filled.binary_search(column).ok());
        columns.tuple_windows().for_each(|(a, b)| _ = joined.union(a, b));
    }
    let mut groups = BTreeMap::<usize, Vec<ColumnOrigin>>::new();
    filled
        .iter()
        .enumerate()
        .for_each(|(at, &column)| groups.entry(joined.find(at)).or_default().push(column));
    groups.into_values().collect()
}

fn unique_keys(table: &Profile) -> impl Iterator<Item = Vec<usize>> {
    table.table.unique_keys().map(|key| {
        key.iter().filter_map(|name| table.position(name)).map(|at| at as usize).collect()
    })
}

/// Columns drawn one by one would almost never match a whole composite key.
fn add_composites(classes: &[Vec<ColumnOrigin>], schema: &Schema, composites: &mut Composites) {
    let mut pairs = Composites::new();
    for (child, parent) in
        classes.iter().flat_map(|columns| columns.iter().cartesian_product(columns))
    {
        if child.table != parent.table {
            let columns = (child.position as usize, parent.position as usize);
            pairs.entry((child.table, parent.table)).or_default().insert(columns);
        }
    }
    let covers_key = |child: ObjectId, parent: ObjectId| {
        let joined =
            |column: &usize| pairs[&(child, parent)].iter().any(|(_, theirs)| theirs == column);
        unique_keys(&schema[parent]).any(|key| key.len() > 1 && key.iter().all(joined))
    };
    for (&(child, parent), columns) in &pairs {
        let is_larger = (schema[parent].rows, parent) > (schema[child].rows, child);
        if covers_key(child, parent) && (is_larger || !covers_key(parent, child)) {
            composites.entry((child, parent)).or_default().extend(columns);
        }
    }
}

/// In a circle of references, the first table goes without its parents.
fn parents_first(mut waiting: BTreeSet<ObjectId>, composites: &Composites) -> Vec<ObjectId> {
    let mut ordered = Vec::new();
    let is_ready = |table, waiting: &BTreeSet<_>| {
        !composites.keys().any(|(child, parent)| *child == table && waiting.contains(parent))
    };
    while let Some(&next) =
        waiting.iter().find(|&&table| is_ready(table, &waiting)).or(waiting.first())
    {
        waiting.remove(&next);
        ordered.push(next);
    }
    ordered
}

fn domain(
    columns: &[ColumnOrigin],
    mentions: &BTreeMap<ColumnOrigin, Mentions>,
    schema: &Schema,
) -> Domain {
    let own = || columns.iter().map(|column| (&schema[column.table], column.position));
    let mentioned = || columns.iter().filter_map(|column| mentions.get(column));
    let capacity = |ty: &DataType| {
        ty.text_length()
            .or(ty.digits().map(|(digits, scale)| u32::from(digits - scale.min(digits))))
    };
    let declared = own()
        .map(|(table, column)| table.data_type(column))
        .min_by_key(capacity)
        .unwrap_or_default();
    let usual_length = own()
        .map(|(table, column)| (table.width(column) - TEXT_OVERHEAD) as u32)
        .min()
        .unwrap_or(1);
    let ty = match declared {
        DataType::Period(element) => element.data_type(),
        text if text.is_text() => DataType::VarChar(usual_length.max(1)),
        other => other,
    };

    let in_key = |(table, column): (&Profile, u32)| {
        table.table.unique_keys().any(|key| key.contains(table.column_name(column)))
    };
    let assumed = match ty {
        _ if columns.len() > 1 || own().any(in_key) => {
            own().map(|(table, _)| table.rows).fold(f64::MAX, f64::min)
        }
        _ if mentioned().next().is_none() => 1.0,
        DataType::Date | DataType::Timestamp { .. } => ASSUMED_DAYS,
        _ => ASSUMED_DISTINCT,
    };
    let counted = own().filter_map(|(table, column)| table.distinct(column)).reduce(f64::max);

    let longest = own().filter_map(|(table, column)| table.statistics(column)?.max_bytes);
    let longest = longest.chain(declared.text_length().map(u64::from)).min();
    let sought =
        mentioned().flat_map(|mentions| &mentions.sought).filter_map(|constant| text(constant, ty));
    let sought = sought.filter(|text| !ty.is_text() || Some(text.len() as u64) <= longest);
    let points = || mentioned().flat_map(|mentions| &mentions.points);
    let fixed = points().filter(|point| !point.is_from_today);
    Domain {
        ty,
        distinct: counted.unwrap_or(assumed) as u64,
        is_key: own().any(|(table, column)| table.is_unique(column)),
        sought: sought.unique_by(|text| folded(text)).collect(),
        patterns: mentioned().flat_map(|mentions| &mentions.patterns).unique().cloned().collect(),
        span: fixed.map(|point| point.value).minmax().into_option(),
        is_recent: points().any(|point| point.is_from_today),
    }
}

fn text(constant: &Constant, ty: DataType) -> Option<String> {
    match constant {
        Constant::Text(text) => Some(text.clone()),
        Constant::Point(point) => spelled(point.value, ty),
    }
}

/// Queries compare dates with one another, so all cover the same period where they can.
fn share_one_period(domains: &mut [Domain]) {
    let mut dated = domains.iter_mut().filter(|domain| is_dated(domain.ty)).collect_vec();
    let bounds = dated.iter().filter_map(|domain| domain.span).flat_map(<[f64; 2]>::from);
    let period =
        bounds.minmax().into_option().filter(|(first, last)| last - first <= 2.0 * ASSUMED_DAYS);
    let is_recent = dated.iter().any(|domain| domain.is_recent);
    for domain in &mut dated {
        domain.is_recent |= is_recent && domain.span.is_none();
        domain.span = period.or(domain.span);
    }
}

fn column(table: &Profile, position: u32, domain: Option<(usize, &Domain)>) -> TrialColumn {
    let definition = &table.table.columns[position as usize];
    let statistics = table.statistics(position);
    let share = |rows: Option<u64>| (rows.unwrap_or(0) as f64 / table.rows).min(1.0);
    let distinct = table.distinct(position);
    // Every value is a little commoner than the mean by chance, and that is no skew.
    let usual = distinct.map_or(0.0, |distinct| 2.0 / distinct);
    TrialColumn {
        domain: domain.map(|(at, _)| at),
        stored: if matches!(definition.ty.data, DataType::Period(_)) { 2 } else { 1 },
        coverage: distinct
            .zip(domain)
            .map_or(1.0, |(own, (_, all))| (own / all.distinct.max(1) as f64).min(1.0)),
        nulls: share(
            statistics.and_then(|statistics| statistics.nulls).filter(|_| !definition.ty.not_null),
        ),
        commonest: Some(share(statistics.and_then(|statistics| statistics.top_frequency)))
            .filter(|&top| top > usual)
            .unwrap_or(0.0),
    }
}
