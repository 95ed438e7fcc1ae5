//! INSERT: the columns that a row fills, and the rows that a SET table passes over.

use rustc_hash::FxHashSet;
use terashift_ir::{
    Binding, Children, ColumnDefinition, DataType, Expr, ExprKind, Finding, Insert, InsertSource,
    Name, Query, QueryBody, Select, SetOperator, Span, StatementKind, Table, Type, Visitor, Walk,
};

use super::through_views::View;
use super::{Plan, guards, refuse_history, report_logging, values};
use crate::Context;
use crate::statements::{Outcome, syntax};

const ROWS: &str = "new_rows";

/// What an INSERT … SELECT does with a row that a SET table already has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duplicates {
    Skip,
    Refuse,
}

pub(in crate::statements) fn insert(mut insert: Insert, span: Span, cx: &mut Context) -> Outcome {
    report_logging(insert.logs_errors, span, cx);
    let mut plan = plan_for(&mut insert, span)?;
    match insert.source {
        InsertSource::Values(row) => add_row(insert.columns, row, &mut plan, cx),
        InsertSource::DefaultValues => add_row(Vec::new(), Vec::new(), &mut plan, cx),
        InsertSource::Query(rows) => {
            add_rows(insert.columns, *rows, Duplicates::Skip, &mut plan, cx)
        }
    }
    Ok(plan.finish(cx))
}

/// Also makes the statement's list name the table's columns, if it names a view's.
pub(super) fn plan_for(insert: &mut Insert, span: Span) -> Result<Plan, Finding> {
    let mut plan = Plan::new(&insert.table, span);
    if let Some(view) = View::behind(&insert.table, span)? {
        view.rename_all(&mut insert.columns, span)?;
        (plan.table, plan.required) = (view.table, view.required);
    }
    refuse_history(&plan.table, std::mem::take(&mut insert.temporal), span)?;
    Ok(plan)
}

/// Loads a table that CREATE TABLE AS has just made.
pub(in crate::statements) fn fill(rows: Query, plan: &mut Plan, cx: &mut Context) {
    let copies_identity =
        plan.table.table().is_some_and(|table| table.columns.iter().any(is_always_generated));
    if copies_identity {
        let consequence = "the copied rows get new numbers in the GENERATED ALWAYS column";
        cx.report(Finding::review("identity-column", plan.span, consequence));
    }
    add_rows(Vec::new(), rows, Duplicates::Skip, plan, cx);
}

/// The column that takes each value, if all of them are known.
pub(super) fn receivers<'t>(
    table: Option<&'t Table>,
    listed: &[Name],
) -> Option<Vec<&'t ColumnDefinition>> {
    let table = table.filter(|table| !table.columns.is_empty())?;
    if listed.is_empty() {
        return Some(table.columns.iter().collect());
    }
    let find = |(place, name): (usize, &Name)| {
        table
            .columns
            .get(place)
            .filter(|column| column.name == *name)
            .or_else(|| table.column(name))
    };
    listed.iter().enumerate().map(find).collect()
}

fn is_always_generated(column: &ColumnDefinition) -> bool {
    column.identity.as_ref().is_some_and(|identity| identity.always)
}

/// Whether Teradata numbers the row itself, whatever value the write supplies.
fn is_generated(column: &ColumnDefinition, value: Option<&Expr>) -> bool {
    let asks =
        value.is_some_and(|value| value.is_null_literal() || value.kind == ExprKind::Default);
    is_always_generated(column) || column.identity.is_some() && asks
}

/// Whether only the value itself tells if Teradata keeps it or numbers the row.
pub(super) fn may_be_generated(column: &ColumnDefinition, value: &Expr) -> bool {
    column.identity.is_some() && !is_generated(column, Some(value)) && !value.ty.not_null
}

fn names(columns: &[&ColumnDefinition]) -> Vec<Name> {
    columns.iter().map(|column| column.name.clone()).collect()
}

fn left_out<'t>(table: &'t Table, given: &[&ColumnDefinition]) -> Vec<&'t ColumnDefinition> {
    if given.len() == table.columns.len() {
        return Vec::new();
    }
    let given: FxHashSet<&Name> = given.iter().map(|column| &column.name).collect();
    table.columns.iter().filter(|column| !given.contains(&column.name)).collect()
}

fn generated_among(omitted: &[&ColumnDefinition]) -> Option<Name> {
    omitted.iter().find(|column| column.identity.is_some()).map(|column| column.name.clone())
}

/// Gives one row's values their columns' types, and leaves out those that are generated. Returns the
/// columns that remain.
pub(super) fn store_row<'t>(
    table: &'t Table,
    listed: &mut Vec<Name>,
    row: &mut Vec<Expr>,
    plan: &mut Plan,
) -> Option<Vec<&'t ColumnDefinition>> {
    let supplied = receivers(Some(table), listed)
        .filter(|columns| row.is_empty() || columns.len() == row.len())?;
    let count = supplied.len();
    let kept = supplied
        .into_iter()
        .zip(row.drain(..))
        .filter(|(column, value)| !is_generated(column, Some(value)));
    let (columns, stored): (Vec<_>, Vec<_>) =
        kept.map(|(column, value)| (column, values::stored(value, column))).unzip();
    if columns.len() < count {
        *listed = names(&columns);
    }
    *row = stored;
    plan.change.generated = generated_among(&left_out(table, &columns));
    Some(columns)
}

fn add_row(mut listed: Vec<Name>, mut row: Vec<Expr>, plan: &mut Plan, cx: &mut Context) {
    let target = plan.table.clone();
    let supplied = receivers(target.table(), &listed).unwrap_or_default();
    if supplied.iter().zip(&row).any(|(column, value)| may_be_generated(column, value)) {
        let rows = one_row(&listed, row, Vec::new(), None, plan);
        return add_rows(listed, rows, Duplicates::Refuse, plan, cx);
    }
    plan.change.adds_rows = true;
    if let Some(table) = target.table()
        && let Some(columns) = store_row(table, &mut listed, &mut row, plan)
        && (plan.required.is_some() || guards::may_guard(table, cx.options))
    {
        let omitted =
            left_out(table, &columns).into_iter().filter(|column| column.identity.is_none());
        let given = columns.iter().copied().zip(row.iter().map(syntax::copy));
        let whole = given.chain(omitted.map(|column| (column, values::omitted(column))));
        let mut whole: Vec<_> = whole
            .map(|(column, value)| (column.name.clone(), values::comparable(value, column)))
            .collect();
        let value_of = |name: &Name| {
            whole
                .iter()
                .find(|(column, _)| column == name)
                .map(|(_, value)| value.clone())
                .unwrap_or_default()
        };
        guards::keep_inside_view(
            plan,
            |outside| syntax::probe(Vec::new(), Some(outside)).into(),
            value_of,
            cx,
        );
        whole.retain(|(_, value)| values::is_repeatable(value));
        plan.change.row = whole;
    } else {
        report_unchecked_view(plan, cx);
    }
    let source =
        if row.is_empty() { InsertSource::DefaultValues } else { InsertSource::Values(row) };
    plan.write(StatementKind::Insert(Box::new(Insert::new(target, listed, source))), cx);
}

fn report_unchecked_view(plan: &Plan, cx: &mut Context) {
    if plan.required.is_some() {
        let consequence = format!(
            "{} is not in the repository, so a row outside the view is not refused",
            plan.table.name
        );
        cx.report(Finding::review("write-through-view", plan.span, consequence));
    }
}

/// A list of values as a query, in which DEFAULT has no meaning.
pub(super) fn one_row(
    listed: &[Name],
    mut row: Vec<Expr>,
    from: Vec<terashift_ir::TableRef>,
    filter: Option<Expr>,
    plan: &Plan,
) -> Query {
    let columns = receivers(plan.table.table(), listed).unwrap_or_default();
    for (value, column) in
        row.iter_mut().zip(columns).filter(|(value, _)| value.kind == ExprKind::Default)
    {
        *value = values::omitted(column);
    }
    syntax::select(row, from, filter).into()
}

pub(super) fn add_rows(
    listed: Vec<Name>,
    mut rows: Query,
    duplicates: Duplicates,
    plan: &mut Plan,
    cx: &mut Context,
) {
    plan.change.adds_rows = true;
    let target = plan.table.clone();
    let (Some(table), Some(columns)) = (target.table(), receivers(target.table(), &listed)) else {
        report_unchecked_view(plan, cx);
        return plan
            .write(StatementKind::Insert(Box::new(Insert::new(target, listed, rows.into()))), cx);
    };
    if rows.columns.is_none() {
        rows = syntax::rebound(rows, cx);
    }
    let load = Load { table, supplied: &columns, is_listed: !listed.is_empty(), duplicates };
    let identity = columns.iter().position(|column| column.identity.is_some());
    let Some(place) = identity else { return load.write(rows, None, plan, cx) };
    let ty = rows.columns.as_ref().and_then(|all| all.get(place)).map(|column| column.ty.clone());
    let value = match &rows.body {
        QueryBody::Select(select) => select.items.get(place).map(|item| &item.expr),
        _ => None,
    };
    if is_generated(columns[place], value) {
        return load.write(rows, identity, plan, cx);
    }
    if ty.is_some_and(|ty| ty.not_null) {
        return load.write(rows, None, plan, cx);
    }
    // Teradata numbers the rows that bring NULL, and Redshift only those that bring no value at all.
    let staged = plan.stage(rows, &names(&columns), cx);
    for brings_value in [true, false] {
        let mut rows = staged.clone();
        let test = syntax::column(&columns[place].name).null_test(brings_value);
        rows.body.selects_mut().into_iter().for_each(|select| select.filter = Some(test.clone()));
        load.write(rows, identity.filter(|_| !brings_value), plan, cx);
    }
    (plan.change.generated, plan.change.is_free_of_duplicates) = (None, false);
}

/// An INSERT … SELECT into a known table.
struct Load<'t> {
    table: &'t Table,
    /// The column for each of the query's.
    supplied: &'t [&'t ColumnDefinition],
    is_listed: bool,
    duplicates: Duplicates,
}

impl Load<'_> {
    /// Leaves out the query's column at `skipped`.
    fn write(&self, rows: Query, skipped: Option<usize>, plan: &mut Plan, cx: &mut Context) {
        let mut columns = self.supplied.to_vec();
        if let Some(place) = skipped {
            columns.remove(place);
        }
        let omitted = left_out(self.table, &columns);
        plan.change.generated = generated_among(&omitted);
        let skips_copies = self.duplicates == Duplicates::Skip
            && plan.change.generated.is_none()
            && guards::drops_duplicates(self.table, cx);
        let mut rows = self.shaped(rows, skipped, skips_copies);
        if plan.required.is_some() {
            keep_inside_view(&rows, &columns, self.table, plan, cx);
        }
        if skips_copies && plan.is_new() {
            rows.body.selects_mut().into_iter().for_each(|select| select.distinct = true);
        } else if skips_copies {
            let has_default = |column: &&ColumnDefinition| {
                syntax::same(
                    syntax::column(&column.name),
                    values::comparable(values::omitted(column), column),
                )
            };
            let values = columns.iter().map(|column| syntax::column(&column.name));
            let present = syntax::select(
                values,
                vec![plan.table.clone().into()],
                Expr::all_of(omitted.iter().map(has_default)),
            );
            let branches =
                vec![std::mem::take(&mut rows.body), QueryBody::Select(Box::new(present))];
            rows.body = QueryBody::SetOperation { op: SetOperator::Except, all: false, branches };
            plan.change.reads_table = true;
        }
        plan.change.is_free_of_duplicates = skips_copies;
        let listed = if self.is_listed || skipped.is_some() { names(&columns) } else { Vec::new() };
        plan.write(
            StatementKind::Insert(Box::new(Insert::new(plan.table.clone(), listed, rows.into()))),
            cx,
        );
    }

    /// The query with the values that are stored. To be compared with the table's rows, it is one
    /// SELECT with exactly the columns' types.
    fn shaped(&self, mut rows: Query, skipped: Option<usize>, is_compared: bool) -> Query {
        let unknown = Type::default();
        let changes = |(place, column): (usize, &&ColumnDefinition)| {
            let ty = rows
                .columns
                .as_ref()
                .and_then(|all| all.get(place))
                .map_or(&unknown, |found| &found.ty);
            // A bare NULL must be typed where it stands for a PERIOD's two columns.
            let is_untyped_period =
                matches!(column.ty.data, DataType::Period(_)) && ty.data != column.ty.data;
            let is_kept = if is_compared {
                values::is_alike(ty, column)
            } else {
                values::is_kept(ty, column)
            };
            !is_kept || is_untyped_period
        };
        let changed: Vec<bool> = self.supplied.iter().enumerate().map(changes).collect();
        if !is_compared && skipped.is_none() && !changed.contains(&true) {
            return rows;
        }
        if !can_change_in_place(&rows, &changed, skipped, is_compared) {
            let names = names(self.supplied);
            let types = rows.columns.clone().unwrap_or_default();
            let typed = |(place, name)| {
                syntax::column(name).typed(
                    types
                        .get(place)
                        .map(|found: &terashift_ir::Column| found.ty.clone())
                        .unwrap_or_default(),
                )
            };
            let values: Vec<Expr> = names.iter().enumerate().map(typed).collect();
            rows = syntax::select_from(rows, ROWS, names, values);
        }
        for select in rows.body.selects_mut() {
            for ((item, column), _) in select
                .items
                .iter_mut()
                .zip(self.supplied)
                .zip(&changed)
                .filter(|(_, changed)| **changed)
            {
                let needs_no_cast = !is_compared
                    && item.expr.is_null_literal()
                    && !matches!(column.ty.data, DataType::Period(_));
                if !needs_no_cast {
                    item.expr = values::cast(item.expr.take(), column);
                    item.from_star = false;
                }
            }
            if let Some(place) = skipped {
                select.items.remove(place);
            }
        }
        rows
    }
}

fn keep_inside_view(
    rows: &Query,
    columns: &[&ColumnDefinition],
    table: &Table,
    plan: &mut Plan,
    cx: &mut Context,
) {
    let offenders = |outside| {
        let mut offenders =
            syntax::select_from(rows.clone(), ROWS, names(columns), [Expr::integer(1)]);
        if let QueryBody::Select(select) = &mut offenders.body {
            select.filter = Some(outside);
        }
        offenders
    };
    let value_of = |name: &Name| match columns.iter().find(|column| column.name == *name) {
        Some(column) => values::cast(Expr::column(Some(ROWS.into()), name.clone()), column),
        None => table.column(name).map(values::omitted).unwrap_or_default(),
    };
    guards::keep_inside_view(plan, offenders, value_of, cx);
}

/// Whether the select list can change without changing which rows the query returns.
fn can_change_in_place(
    rows: &Query,
    changed: &[bool],
    skipped: Option<usize>,
    is_compared: bool,
) -> bool {
    let QueryBody::Select(select) = &rows.body else { return false };
    let Select { distinct, top, normalize, sample, expand, items, .. } = &**select;
    let is_plain = rows.columns.is_some()
        && items.len() == changed.len()
        && rows.order_by.is_empty()
        && (top.is_none() && sample.is_none() || !is_compared)
        && (!distinct || is_compared)
        && normalize.is_none()
        && expand.is_none();
    if !is_plain {
        return false;
    }
    let mut named = NamedItems(Vec::new());
    select.walk(&mut named);
    let is_constant = |place: usize| {
        items.get(place).is_some_and(|item| matches!(item.expr.kind, ExprKind::Literal(_)))
    };
    let moves = |place: usize| skipped.is_some_and(|skipped| skipped <= place);
    let is_grouped_by = |place: usize| {
        select.group_by.iter().any(|key| key.kind == ExprKind::Ordinal(place as u32 + 1))
    };
    (0..items.len()).all(|place| {
        let is_used = named.0.contains(&place)
            || (changed[place] && !is_constant(place) || moves(place)) && is_grouped_by(place);
        !is_used || !changed[place] && !moves(place)
    })
}

/// The select items that are named by their aliases. One in a subquery may be that query's own.
struct NamedItems(Vec<usize>);

impl Visitor for NamedItems {
    fn expr(&mut self, expr: &Expr) {
        match expr.as_column().map(|column| column.binding) {
            Some(Binding::Alias { item, .. }) => self.0.push(item as usize),
            _ => expr.walk_children(self),
        }
    }

    fn table(&mut self, table: &terashift_ir::TableRef) {
        if !matches!(table.kind, terashift_ir::TableKind::Derived(_)) {
            table.walk_children(self);
        }
    }
}
