//! The records that Teradata would not load: those that do not convert, and those that repeat a
//! row or a key. They leave the staging table before the write, for the job's error tables.

use terashift_ir::{
    CastStyle, ColumnDefinition, Comparison, Condition, Constraint, ConstraintKind, Expr, ExprKind,
    Finding, InsertSource, Load, LoadStep, Name, ObjectKind, ObjectName, Operand, PrimaryIndex,
    RedshiftTable, RelationRef, Rsql, Select, Span, Statement, StatementKind, Table, TableContents,
    TableDesign, TableRef, Transaction, Utility, Violation, format_text,
};

use super::staging::Staging;
use super::supporting;
use crate::Context;
use crate::scripts::rsql::{self, FATAL, LAST_COUNT};
use crate::statements::{self, syntax};

const RULE: &str = "rejected-records";
/// The target, where a record's key is looked up in it.
const LOADED: &str = "loaded";

/// Each test is on a record of the staging table.
pub(super) struct Rejects {
    /// A value does not fit its column.
    unfit: Option<(Expr, RelationRef)>,
    /// It is an exact copy, which is dropped without a trace.
    copy: Option<Expr>,
    repeated: Option<(Expr, RelationRef)>,
    limit: Option<u64>,
    /// BTEQ has no error tables, so ours are temporary, and a record in them is an error.
    is_bteq: bool,
}

/// A value that a step stores, and its column.
type Stored<'a> = (&'a ColumnDefinition, &'a Expr);

impl Rejects {
    pub fn of(load: &Load, staging: &Staging, span: Span, cx: &mut Context) -> Rejects {
        let unfit_for = |step: &LoadStep| {
            let tests = stored(&step.statement).into_iter().flat_map(|value| unfit(value, staging));
            Expr::all_of(step.condition.clone().into_iter().chain([Expr::any_of(tests)?]))
        };
        let unfit = Expr::any_of(load.steps.iter().filter_map(unfit_for));
        let (copy, repeated) = match &load.steps[..] {
            [step] => duplicates(step, load.utility, staging),
            _ => (None, None),
        };
        let rejects = Rejects {
            unfit: unfit.map(|test| (test, error_table(load, 0, staging))),
            copy,
            repeated: repeated.map(|test| (test, error_table(load, 1, staging))),
            limit: load.error_limit.filter(|limit| *limit > 0),
            is_bteq: load.utility == Utility::Bteq,
        };
        let targets =
            || load.steps.iter().map(|step| target(&step.statement).and_then(RelationRef::table));
        let is_check =
            |constraint: &Constraint| matches!(constraint.kind, ConstraintKind::Check(_));
        if targets().flatten().any(|table| table.constraints.iter().any(is_check)) {
            let consequence =
                "a record that breaks a CHECK fails the load, where Teradata sets it aside";
            cx.report(Finding::review(RULE, span, consequence));
        }
        if targets().any(|table| table.is_none()) {
            let consequence = "the target's definition is not in the repository, so a bad record \
                               fails the load and a repeated key is loaded";
            cx.report(Finding::review(RULE, span, consequence));
        } else if rejects.kept().next().is_some() {
            let tables: Vec<_> = rejects.kept().map(|(_, table)| table.name.to_string()).collect();
            let consequence =
                format!("rejected records go, field by field, to {}", tables.join(" and "));
            cx.report(Finding::note(RULE, span, consequence));
        }
        rejects
    }

    fn kept(&self) -> impl Iterator<Item = &(Expr, RelationRef)> {
        self.unfit.iter().chain(&self.repeated)
    }

    pub fn set_aside(&self, staging: &Staging, cx: &mut Context) -> Vec<Statement> {
        let mut output = Vec::new();
        if let Some((test, table)) = &self.unfit {
            output.extend(self.move_to(table, test, self.limit, staging, cx));
        }
        if let Some(test) = &self.copy {
            output.extend(staging.delete(test.clone(), cx));
        }
        if let Some((test, table)) = &self.repeated {
            output.extend(self.move_to(table, test, None, staging, cx));
        }
        output
    }

    /// As in Teradata, an error table must not exist before the job, and remains only if it has rows.
    fn move_to(
        &self,
        table: &RelationRef,
        test: &Expr,
        limit: Option<u64>,
        staging: &Staging,
        cx: &mut Context,
    ) -> Vec<Statement> {
        let query = Box::new(staging.select([syntax::star()], Some(test.clone())).into());
        let copy = RedshiftTable {
            name: table.clone(),
            temporary: self.is_bteq,
            if_not_exists: false,
            contents: TableContents::Query { column_names: Vec::new(), query },
            keys: Vec::new(),
            design: TableDesign::default(),
            remarks: Vec::new(),
        };
        let mut output = supporting(StatementKind::RedshiftTable(Box::new(copy)), cx);
        output.extend(staging.delete(staging.is_copied_to(table), cx));
        if self.is_bteq {
            return output;
        }
        let moved = |op, records| Condition::Compare(LAST_COUNT, op, Operand::Number(records));
        output.push(rsql::command(Rsql::If(moved(Comparison::Equal, 0))));
        output.push(syntax::drop(ObjectKind::Table, table.clone(), false));
        if let Some(limit) = limit.and_then(|limit| i64::try_from(limit).ok()) {
            let message =
                format_text!("The error limit of {limit} was reached; nothing was loaded.");
            output.extend([
                rsql::command(Rsql::ElseIf(moved(Comparison::GreaterOrEqual, limit))),
                rsql::transaction(Transaction::Commit),
                rsql::command(Rsql::Remark(message)),
                rsql::exit(FATAL),
            ]);
        }
        output.push(rsql::command(Rsql::EndIf));
        output
    }

    /// In BTEQ the good records stay, and each bad one is a failed request.
    pub fn fail_afterwards(&self, cx: &mut Context) -> Vec<Statement> {
        let violations = [Violation::BadRecord, Violation::DuplicatePrimaryKey];
        let mut output = Vec::new();
        for (rejected, violation) in [&self.unfit, &self.repeated].into_iter().zip(violations) {
            let Some((_, table)) = rejected.as_ref().filter(|_| self.is_bteq) else { continue };
            let detail = format!("the records in {} were not loaded", table.name);
            let rows = syntax::probe(vec![table.clone().into()], None);
            output.push(statements::supporting(syntax::guard(violation, detail, rows, cx).kind));
        }
        output
    }
}

/// The job's first or second error table, with the staging table's columns.
fn error_table(load: &Load, index: usize, staging: &Staging) -> RelationRef {
    let mark = ["ET", "UV"][index];
    let target = load.steps.first().and_then(|step| target(&step.statement));
    let name = match (load.error_tables.get(index), target) {
        (Some(named), _) => named.name.clone(),
        (None, Some(RelationRef { name, .. })) if load.utility != Utility::Bteq => {
            let own = Name { text: format_text!("{mark}_{}", name.name), ..name.name.clone() };
            ObjectName { database: name.database.clone(), name: own }
        }
        _ => ObjectName::bare(
            staging.table.name.name.with_suffix(&format!("_{mark}").to_lowercase()),
        ),
    };
    RelationRef { name, ..staging.table.clone() }
}

fn target(statement: &Statement) -> Option<&RelationRef> {
    match &statement.kind {
        StatementKind::Insert(insert) => Some(&insert.table),
        StatementKind::Update(update) => update.target.relation(),
        StatementKind::Delete(delete) => delete.target.relation(),
        StatementKind::Merge(merge) => merge.target.relation(),
        _ => None,
    }
}

fn stored(statement: &Statement) -> Vec<Stored<'_>> {
    let Some(table) = target(statement).and_then(RelationRef::table) else { return Vec::new() };
    let (insert, assignments) = match &statement.kind {
        StatementKind::Insert(insert) => (Some(insert), &[][..]),
        StatementKind::Update(update) => (update.else_insert.as_ref(), &update.assignments[..]),
        _ => (None, &[][..]),
    };
    match insert.map(|insert| (&insert.columns, &insert.source)) {
        Some((listed, InsertSource::Values(row))) if listed.is_empty() => {
            table.columns.iter().zip(row).collect()
        }
        Some((listed, InsertSource::Values(row))) => listed
            .iter()
            .zip(row)
            .filter_map(|(name, value)| Some((table.column(name)?, value)))
            .collect(),
        _ => {
            let is_plain = |value: &Expr| {
                !value.any(|part| part.as_column().is_some_and(|column| column.table.is_none()))
            };
            let plain = assignments.iter().filter(|assignment| is_plain(&assignment.value));
            plain
                .filter_map(|assignment| {
                    Some((table.column(&assignment.column)?, &assignment.value))
                })
                .collect()
        }
    }
}

/// The tests of which one holds if the value cannot be stored.
fn unfit((column, value): Stored, staging: &Staging) -> Vec<Expr> {
    if !staging.is_read_by(value) {
        return Vec::new();
    }
    let is_required = column.not_null == Some(true) && column.identity.is_none();
    let mut stored = value.clone().assigned_to(&column.ty);
    // Of a run of casts, the one that reads text as something else is the one that can fail.
    while let ExprKind::Cast(cast) = &mut stored.kind {
        let reads = stored.ty.data.is_numeric() || stored.ty.data.is_datetime();
        if reads && cast.operand.ty.data.is_text() && cast.style != CastStyle::Try {
            cast.style = CastStyle::Try;
            let is_given = (!is_required).then(|| cast.operand.clone().null_test(true));
            return Vec::from_iter(Expr::all_of(
                is_given.into_iter().chain([stored.null_test(false)]),
            ));
        }
        stored = cast.operand.take();
    }
    Vec::from_iter((is_required && !value.ty.not_null).then(|| value.clone().null_test(false)))
}

/// The tests for an INSERT's exact copies, and for its repeated rows and keys.
fn duplicates(
    step: &LoadStep,
    utility: Utility,
    staging: &Staging,
) -> (Option<Expr>, Option<Expr>) {
    let StatementKind::Insert(insert) = &step.statement.kind else { return (None, None) };
    let Some(table) = insert.table.table() else { return (None, None) };
    let row = stored(&step.statement);
    let applies = |test: Expr| Expr::all_of(step.condition.clone().into_iter().chain([test]));
    let repeats_earlier = |values: &[Stored]| {
        let read = values.iter().filter(|(_, value)| staging.is_read_by(value));
        let group_by =
            read.map(|(column, value)| (*value).clone().assigned_to(&column.ty)).collect();
        let first = Expr::call("MIN", vec![staging.record_number()]);
        staging
            .is_among(Select { group_by, ..staging.select([first], step.condition.clone()) }, true)
    };
    let is_fastload = utility == Utility::FastLoad;
    let mut keys: Vec<Vec<Stored>> =
        table.unique_keys().filter_map(|key| key_values(key, &row)).collect();
    let is_set = table.is_set == Some(true) && !is_numbered(table);
    if is_set
        && keys.is_empty()
        && !step.ignores_duplicates
        && !is_fastload
        && row.len() == table.columns.len()
    {
        keys.push(row.clone());
    }
    let drops_copies = is_fastload && table.primary_index != PrimaryIndex::None
        || step.ignores_duplicates && is_set && !keys.is_empty();
    let copy = (drops_copies && !is_numbered(table)).then(|| repeats_earlier(&row));
    let mut repeated = Vec::new();
    for key in &keys {
        repeated.push(repeats_earlier(key));
        // FastLoad's target starts empty.
        repeated.extend((!is_fastload).then(|| is_loaded(&insert.table, key)));
    }
    (copy.and_then(applies), Expr::any_of(repeated).and_then(applies))
}

fn is_numbered(table: &Table) -> bool {
    table.columns.iter().any(|column| column.identity.is_some())
}

/// Absent unless the step gives each of the key's columns a value.
fn key_values<'a>(key: &[Name], row: &[Stored<'a>]) -> Option<Vec<Stored<'a>>> {
    let is_given = |(column, _): &&Stored| column.identity.is_none();
    key.iter()
        .map(|name| row.iter().find(|(column, _)| column.name == *name).filter(is_given).copied())
        .collect()
}

fn is_loaded(target: &RelationRef, key: &[Stored]) -> Expr {
    let matches = |(column, value): &Stored| {
        let held = Expr::column(Some(LOADED.into()), column.name.clone());
        let same = if column.not_null == Some(true) { syntax::equal } else { syntax::same };
        same(held, (*value).clone().assigned_to(&column.ty))
    };
    let rows = TableRef { alias: Some(LOADED.into()), ..syntax::again(target).into() };
    let holders = syntax::probe(vec![rows], Expr::all_of(key.iter().map(matches)));
    ExprKind::Exists(Box::new(holders.into())).into()
}
