//! Makes a model of a table that one query loads, where running the model does what the load does.

use terashift_convert::convert_script;
use terashift_ir::{
    Binding, Comparison, Expr, ExprKind, InsertSource, Merge, MergeAction, Name, ObjectId, Query,
    QueryBody, Select, SelectItem, Statement, StatementKind, TableContents, TableRef,
};
use terashift_redshift::dbt::{Column, Load, Materialization, Model, Table, can_name};
use terashift_redshift::print_expr;
use terashift_review::TableModel;

use super::survey::{Write, WriteKind};
use super::{Builder, Choice, Reads};

pub(super) const HAS_INPUTS: &str = "it has a parameter or placeholder that only a job can fill in";
const SEVERAL_STEPS: &str = "its load takes several steps on Redshift";
const NO_UPSERT: &str = "its MERGE is not an upsert that joins on equal keys and updates with the values that it inserts";

/// The query, the columns that it fills (all, if none are named), and how its rows are stored.
type Loaded = (Query, Vec<Name>, Load);

impl Builder<'_> {
    pub(super) fn loaded_table(&self, id: usize, table: &TableModel) -> Choice {
        let writes = self.survey.writes.get(&ObjectId(id as u32)).map_or(&[][..], Vec::as_slice);
        let is_load =
            |write: &Write| matches!(write.kind, WriteKind::Load(_) | WriteKind::NestedLoad);
        let (write, is_emptied) = match writes {
            _ if table.is_global_temporary || !writes.iter().any(is_load) => return Err(None),
            [load] => (load, false),
            [Write { kind: WriteKind::Empties, file, .. }, load] if *file == load.file => {
                (load, true)
            }
            _ => return Err(Some("other statements write to it besides its load")),
        };
        let WriteKind::Load(statement) = &write.kind else {
            return Err(Some("its load runs under a condition, or for each record of a file"));
        };
        let records = &self.manifest.files[write.file].statements;
        let record =
            records.get(records.partition_point(|own| own.source_span.0 < write.span.start));
        let record = record.filter(|own| own.status.is_converted() && own.override_file.is_none());
        let record = record.ok_or("its load was not converted, or has an override")?;
        if table.columns.iter().any(|column| column.identity.is_some()) {
            return Err(Some("dbt cannot fill its identity column"));
        }
        let columns = table.columns.iter().map(|column| Column {
            name: Name::new(column.name.clone()),
            ty: column.ty.clone(),
            collation: column.collation,
            default: column.default.clone(),
        });
        let columns: Vec<_> = columns.collect();
        if !columns.iter().all(|column| can_name(&column.name)) {
            return Err(Some("dbt cannot be given one of its columns' names"));
        }
        let (query, mut column_names, load) = self.loaded(statement)?;
        if column_names.is_empty() {
            column_names = columns.iter().map(|column| column.name.clone()).collect();
        }
        let design = &table.design;
        let table = Table {
            load: if is_emptied { Load::Replace } else { load },
            columns,
            dist: design.dist_key.as_ref().unwrap_or(&design.dist_style).clone(),
            sort: design.sort_key.clone(),
            is_interleaved: design.interleaved,
            has_backup: !design.skips_backup,
            is_set: table.is_set,
            keys: self.keys(table),
        };
        Ok(Model {
            name: self.names[id].clone(),
            origin: self.place(write.file, record.source_lines.0),
            query,
            column_names,
            materialization: Materialization::Table(Box::new(table)),
            grants: Vec::new(),
        })
    }

    fn loaded(&self, statement: &Statement) -> Result<Loaded, &'static str> {
        if Reads::of(statement).has_inputs {
            return Err(HAS_INPUTS);
        }
        let creates = matches!(statement.kind, StatementKind::CreateTable(_));
        let converted = convert_script(vec![statement.clone()], &self.unguarded);
        let output = converted.into_iter().flat_map(|converted| converted.output);
        let mut steps = output.map(|step| step.kind).filter(|kind| match kind {
            StatementKind::RedshiftTable(table) => {
                table.temporary || matches!(table.contents, TableContents::Query { .. })
            }
            StatementKind::Transaction(_)
            | StatementKind::Lock(_)
            | StatementKind::Guard(_)
            | StatementKind::Remark(_) => false,
            _ => true,
        });
        let (Some(step), None) = (steps.next(), steps.next()) else { return Err(SEVERAL_STEPS) };
        match step {
            StatementKind::Merge(merge) => upsert(*merge).ok_or(NO_UPSERT),
            _ if matches!(statement.kind, StatementKind::Merge(_)) => Err(NO_UPSERT),
            StatementKind::Insert(insert) => match insert.source {
                InsertSource::Query(query) => {
                    Ok((*query, insert.columns, if creates { Load::Replace } else { Load::Append }))
                }
                _ => Err(SEVERAL_STEPS),
            },
            StatementKind::RedshiftTable(table) => match table.contents {
                TableContents::Query { query, .. } => Ok((*query, Vec::new(), Load::Replace)),
                _ => Err(SEVERAL_STEPS),
            },
            _ => Err(SEVERAL_STEPS),
        }
    }
}

/// dbt's merge has one value for each column, which it matches on, updates with or inserts.
fn upsert(merge: Merge) -> Option<Loaded> {
    let Merge { target, source, on, matched, not_matched, .. } = merge;
    let (Some(MergeAction::Update(assignments)), Some(mut insert)) = (matched, not_matched) else {
        return None;
    };
    if insert.columns.is_empty() {
        let columns = target.relation()?.table()?.columns.iter();
        insert.columns =
            columns.map(|own| terashift_convert::redshift_column_name(&own.name)).collect();
    }
    let source_name = source.exposed_name()?;
    // A column of the source may be written with its table in one clause, and without in another.
    let spelled = |value: &Expr| match value.as_column() {
        Some(own) if own.table.as_ref().is_none_or(|table| table.name == *source_name) => {
            Some(own.name.text.to_lowercase().into())
        }
        _ => print_expr(value).ok(),
    };
    let is_inserted = |column: &Name, value: &Expr| {
        let mut pairs = insert.columns.iter().zip(&insert.values);
        !reads(value, &target)
            && pairs.any(|own| own.0 == column && spelled(own.1) == spelled(value))
    };
    let key_column = |condition: &Expr| {
        let ExprKind::Compare { op: Comparison::Equal, left, right } = &condition.kind else {
            return None;
        };
        [(left, right), (right, left)].into_iter().find_map(|(own, value)| {
            let name = &own.as_column()?.name;
            (reads(own, &target) && is_inserted(name, value)).then(|| name.clone())
        })
    };
    let key = on.conjuncts().iter().map(key_column).collect::<Option<_>>()?;
    let updated = assignments
        .iter()
        .map(|own| is_inserted(&own.column, &own.value).then(|| own.column.clone()));
    let updated = updated.collect::<Option<_>>()?;
    if insert.values.iter().any(|value| value.kind == ExprKind::Default) {
        return None;
    }
    let items = insert.values.into_iter().map(|value| SelectItem::new(value, None)).collect();
    let select = Select { items, from: vec![source], ..Select::default() };
    let query = Query { body: QueryBody::Select(Box::new(select)), ..Query::default() };
    Some((query, insert.columns, Load::Merge { key, updated }))
}

fn reads(value: &Expr, table: &TableRef) -> bool {
    value.any(|part| {
        part.as_column().is_some_and(
            |column| matches!(column.binding, Binding::Source { source, .. } if source == table.id),
        )
    })
}
