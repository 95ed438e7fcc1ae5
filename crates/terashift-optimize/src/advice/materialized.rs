//! Proposes materialized views for heavy aggregates that the log shows again and again.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use terashift_bind::types::is_aggregate;
use terashift_ir::tuning::{Advice, AdviceKind};
use terashift_ir::{
    Children, CreateView, Expr, ExprKind, Name, ObjectId, PrimaryIndex, Query, QueryBody,
    RelationRef, Select, SelectItem, Span, StatementKind, ValueSet, ViewKind, Visitor, Walk,
    format_text,
};

use crate::Input;
use crate::evidence::constants::origin;
use crate::evidence::{Evidence, Place, bound, is_grouped, parse_logged};
use crate::model::Role;
use crate::schema::Schema;
use crate::words::{list, number};

const MIN_RUNS: f64 = 10.0;
const MIN_ROWS: f64 = 1e7;
/// The view must be this many times smaller than its largest table.
const MIN_REDUCTION: f64 = 10.0;
const ASSUMED_GROUPS: f64 = 100.0;
const MAX_EXAMINED: usize = 100;
const MAX_VIEWS: usize = 5;
/// Redshift refreshes these incrementally, and can add them up again to answer a coarser query.
const ADDITIVE: [&str; 4] = ["SUM", "COUNT", "MIN", "MAX"];

struct Proposal {
    tables: Vec<ObjectId>,
    runs: f64,
    /// The heaviest logged query that asks for it.
    index: usize,
    view: CreateView,
    has_outer_join: bool,
}

pub(super) fn views(evidence: &Evidence, input: &Input, schema: &Schema) -> Vec<Advice> {
    if input.inventory.queries().is_empty() {
        return Vec::new();
    }
    // Queries that differ only in their filters' values ask for the same view.
    let mut proposals = IndexMap::<String, Proposal>::new();
    for (pattern, usage) in evidence.heaviest(schema).take(MAX_EXAMINED) {
        let tables = pattern.block.tables();
        let sized = tables.iter().map(|&table| &schema[table]).filter(|table| table.is_sized);
        let largest = sized.map(|table| table.rows).fold(0.0, f64::max);
        if let (Place::Logged(index), true) = (usage.example, largest >= MIN_ROWS)
            && let Some(view) = summary(index, input)
            && groups(&view.query, schema) * MIN_REDUCTION <= largest
            && let Some(sql) = redshift_sql(view.clone(), input)
        {
            let mut has_outer_join = false;
            pattern.block.for_each(&mut |block| {
                has_outer_join |= block.inputs.iter().any(|input| input.role == Role::Optional);
            });
            let first = Proposal { tables, runs: 0.0, index, view, has_outer_join };
            proposals.entry(sql).or_insert(first).runs += usage.logged_runs;
        }
    }
    let repeated = proposals.into_values().filter(|own| own.runs >= MIN_RUNS).take(MAX_VIEWS);
    let propose = |(rank, Proposal { tables, runs, index, mut view, has_outer_join })| {
        let largest =
            tables.iter().map(|&table| &schema[table]).max_by(|a, b| a.rows.total_cmp(&b.rows))?;
        view.name.name.clone_from(largest.name);
        view.name.name.name = largest.name.name.with_suffix(&format!("_summary_{}", rank + 1));
        let text = format!(
            "{} and queries like it aggregate {} {} times. This view holds their totals, with the \
             columns that they filter on among its groups.{}",
            Place::Logged(index).describe(input),
            list(tables.iter().map(|&table| schema[table].name), 3),
            number(runs),
            if has_outer_join {
                " Its outer join makes each refresh compute it all again."
            } else {
                ""
            },
        );
        Some(Advice {
            sql: Some(redshift_sql(view, input)?),
            ..super::advice(AdviceKind::MaterializedView, tables, text)
        })
    };
    repeated.enumerate().filter_map(propose).collect()
}

/// The logged query as a bound join index, which the mechanical pass makes a materialized view.
fn summary(index: usize, input: &Input) -> Option<CreateView> {
    let mut script = parse_logged(&input.inventory.queries()[index], input);
    let [statement] = &mut script.statements[..] else { return None };
    let StatementKind::Query(query) = &mut statement.kind else { return None };
    let QueryBody::Select(select) = &mut query.body else { return None };
    if !is_grouped(select) || select.distinct || select.qualify.is_some() || select.sample.is_some()
    {
        return None;
    }
    generalize(select);
    query.order_by.clear();
    statement.kind = StatementKind::CreateView(Box::new(CreateView {
        name: RelationRef::new(terashift_ir::ObjectName::bare("summary"), Span::NONE),
        replace: false,
        column_names: Vec::new(),
        query: std::mem::take(query).into(),
        kind: ViewKind::JoinIndex {
            primary_index: PrimaryIndex::Unspecified,
            partitioning: Vec::new(),
        },
    }));
    let StatementKind::CreateView(view) = bound(script, input).statements.pop()?.kind else {
        return None;
    };
    let mut check = Suitability { is_suitable: view.query.with.is_empty() };
    view.query.body.walk(&mut check);
    check.is_suitable.then_some(*view)
}

/// Turns filters into groups, so that the view serves them whatever their values.
fn generalize(select: &mut Select) {
    (select.top, select.having) = (None, None);
    let conditions = select.filter.take().map(Expr::into_conjuncts).unwrap_or_default();
    let (filters, others): (Vec<_>, Vec<_>) =
        conditions.into_iter().partition(|condition| only_column(condition).is_some());
    select.filter = Expr::all_of(others);
    for operand in &filters.iter().filter_map(only_column).collect_vec() {
        let is_named = |item: &SelectItem| {
            item.expr == *operand
                || item.alias.is_some() && item.alias.as_ref() == operand.column_name()
        };
        if !select.items.iter().any(is_named) {
            select.items.push(SelectItem::new(operand.clone(), None));
            select.group_by.push(operand.clone());
        }
    }
    let mut names = FxHashSet::default();
    for (position, item) in (1..).zip(&mut select.items) {
        if item.name().is_none_or(|name| !names.insert(name.clone())) {
            item.alias = Some(Name::new(format_text!("value_{position}")));
        }
    }
}

fn only_column(condition: &Expr) -> Option<Expr> {
    let mut first = None;
    let has_more = condition.any(|part| match &part.kind {
        ExprKind::Column(_) => first.get_or_insert_with(|| part.clone()) != part,
        ExprKind::Subquery(_)
        | ExprKind::Exists(_)
        | ExprKind::In { values: ValueSet::Query(_), .. } => true,
        _ => false,
    });
    first.filter(|_| !has_more)
}

struct Suitability {
    is_suitable: bool,
}

impl Visitor for Suitability {
    fn query(&mut self, _: &Query) {
        self.is_suitable = false;
    }

    fn relation(&mut self, relation: &RelationRef) {
        self.is_suitable &= relation.table().is_some();
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Call(call) = &expr.kind {
            let adds_up = !call.distinct && ADDITIVE.iter().any(|name| call.is(name));
            self.is_suitable &=
                call.window.is_none() && !call.bare && (adds_up || !is_aggregate(call));
        }
        expr.walk_children(self);
    }
}

/// At most how many rows the view has.
fn groups(query: &Query, schema: &Schema) -> f64 {
    let items = query.body.selects().into_iter().flat_map(|select| &select.items);
    let keys = items.filter(|item| !item.expr.any(|part| part.as_call().is_some_and(is_aggregate)));
    let origins = keys.map(|item| origin(&item.expr));
    let (known, computed): (Vec<_>, Vec<_>) = origins.partition(Option::is_some);
    let by_table = known.into_iter().flatten().sorted().chunk_by(|origin| origin.table);
    let of_tables = by_table.into_iter().filter_map(|(table, columns)| {
        let table = schema.get(table)?;
        Some(
            columns
                .map(|column| table.distinct(column.position).unwrap_or(ASSUMED_GROUPS))
                .product::<f64>()
                .min(table.rows),
        )
    });
    of_tables.product::<f64>() * ASSUMED_GROUPS.powi(computed.len() as i32)
}

fn redshift_sql(view: CreateView, input: &Input) -> Option<String> {
    let statement = StatementKind::CreateView(Box::new(view)).into();
    let converted = terashift_convert::convert_script(vec![statement], input.options).pop()?;
    let usable = converted.status().is_converted() && converted.support.is_empty();
    let view = converted
        .output
        .iter()
        .find(|own| usable && matches!(own.kind, StatementKind::CreateView(_)))?;
    terashift_redshift::print_statement(view).ok()
}
