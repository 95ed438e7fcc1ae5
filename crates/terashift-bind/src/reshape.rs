//! The columns of PIVOT, UNPIVOT, table functions and table operators.

use terashift_ir::{
    Charset, Column, DataType, Expr, ExprKind, Literal, Name, Pivot, SelectItem, Span,
    TableFunction, TableRef, Type, Unpivot, UnpivotGroup,
};

use crate::binder::Binder;
use crate::query::Columns;
use crate::{MovingAverage, types};

impl Binder<'_> {
    pub fn pivot(&mut self, pivot: &mut Pivot) -> Columns {
        let source = self.reading(&mut pivot.source, |binder| {
            binder.parts(&mut pivot.aggregates);
            binder.parts(&mut pivot.keys);
            binder.parts(&mut pivot.values);
        })?;
        if let Some(query) = &mut pivot.values_query {
            self.query(query);
            return None;
        }
        let kept = source.into_iter().filter(|column| !pivot.consumes(&column.name));
        let has_several = pivot.aggregates.len() > 1;
        let cells = pivot.values.iter().flat_map(|value| {
            pivot.aggregates.iter().map(move |aggregate| Column {
                name: pivot_column_name(value, aggregate, has_several),
                ty: Type { not_null: false, ..aggregate.expr.ty.clone() },
                origin: None,
            })
        });
        Some(kept.chain(cells).collect())
    }

    pub fn unpivot(&mut self, unpivot: &mut Unpivot, span: Span) -> Columns {
        let source =
            self.reading(&mut unpivot.source, |binder| binder.parts(&mut unpivot.groups))?;
        let mut cells: Vec<Option<Type>> = vec![None; unpivot.value_columns.len()];
        for group in &unpivot.groups {
            self.check_count("unpivoted columns", group.columns.len(), cells.len(), span);
            for (name, cell) in group.columns.iter().zip(&mut cells) {
                match source.iter().find(|column| column.name == *name) {
                    Some(Column { ty, .. }) => {
                        *cell = Some(types::common(cell.as_ref().unwrap_or(ty), ty))
                    }
                    None => self.report_unknown_column(name, None, span),
                }
            }
        }
        let mut labels = unpivot.groups.iter().filter_map(|group| group.label.as_ref());
        let number = labels.find(|label| label.ty.data.is_numeric());
        let label =
            (&unpivot.label_column, number.map_or_else(label_type, |label| label.ty.clone()));
        let cells = cells.into_iter().map(|ty| Type { not_null: false, ..ty.unwrap_or_default() });
        let added = std::iter::once(label).chain(unpivot.value_columns.iter().zip(cells));
        let kept = source.into_iter().filter(|column| !unpivot.consumes(&column.name));
        Some(
            kept.chain(added.map(|(name, ty)| Column { name: name.clone(), ty, origin: None }))
                .collect(),
        )
    }

    /// Its arguments wait for `join_conditions`, since they may name any table of the FROM.
    pub fn table_function(&mut self, function: &mut TableFunction, span: Span) -> Columns {
        self.function_name(&mut function.call, span);
        let mut read = None;
        for input in &mut function.inputs {
            read = self.reading(&mut input.table, |binder| {
                binder.parts(&mut input.partition_by);
                binder.parts(&mut input.order_by);
            });
        }
        if let Some(MovingAverage { targets, .. }) = MovingAverage::of(function) {
            let average = |(_, name)| Column { name, ty: DataType::Float.into(), origin: None };
            return Some(read?.into_iter().chain(targets.into_iter().map(average)).collect());
        }
        for column in &mut function.returns {
            column.ty = types::declared(&column.declared, self.options.mode);
        }
        let returned = function.returns.iter();
        let columns = returned.map(|column| Column {
            name: column.name.clone(),
            ty: column.ty.clone(),
            origin: None,
        });
        (!function.returns.is_empty()).then(|| columns.collect())
    }

    /// Runs `bind` in a scope that holds `table` alone, and returns all its columns.
    fn reading(
        &mut self,
        table: &mut TableRef,
        bind: impl FnOnce(&mut Self),
    ) -> Option<Vec<Column>> {
        let level = self.open_scope([&mut *table]);
        self.join_conditions(std::slice::from_mut(table), 0);
        bind(self);
        let sources = self.scopes.drain(level..).flat_map(|scope| scope.sources);
        let columns: Option<Vec<_>> = sources.map(|source| source.columns).collect();
        Some(columns?.concat())
    }
}

/// TD_UNPIVOT is UNPIVOT with its names in strings.
pub(crate) fn as_unpivot(function: &TableFunction) -> Option<Unpivot> {
    let setting = |name: &str| -> Option<Vec<&str>> {
        let clause = function.settings.iter().find(|setting| setting.is(name))?;
        clause.args.iter().map(Expr::as_string).collect()
    };
    let names = |list: &str| -> Vec<Name> {
        list.split(',').map(|name| Name::new(name.trim().trim_matches('"'))).collect()
    };
    let ([input], true) = (&function.inputs[..], function.call.name.name.is("TD_UNPIVOT")) else {
        return None;
    };
    let mut labels = setting("COLUMN_ALIAS_LIST").into_iter().flatten().map(Expr::string);
    let group = |list| UnpivotGroup { columns: names(list), label: labels.next() };
    let is_yes = |answer: &&str| answer.starts_with(['y', 'Y']);
    Some(Unpivot {
        source: input.table.clone(),
        include_nulls: setting("INCLUDE_NULLS").is_some_and(|answer| answer.iter().any(is_yes)),
        value_columns: setting("VALUE_COLUMNS")?.into_iter().flat_map(names).collect(),
        label_column: names(setting("UNPIVOT_COLUMN")?.first()?).pop()?,
        groups: setting("COLUMN_LIST")?.into_iter().map(group).collect(),
    })
}

fn label_type() -> Type {
    Type { charset: Charset::Unicode, not_null: true, ..DataType::VarChar(128).into() }
}

/// The value's alias or its own text, then the aggregate's alias, or its function among several.
fn pivot_column_name(value: &SelectItem, aggregate: &SelectItem, has_several: bool) -> Name {
    fn spelling(value: &Expr) -> String {
        match &value.kind {
            ExprKind::Literal(
                Literal::String(text) | Literal::Number(text) | Literal::Date(text),
            ) => text.to_string(),
            ExprKind::Row(members) => members.iter().map(spelling).collect::<Vec<_>>().join("_"),
            _ => String::new(),
        }
    }
    let name = value.alias.clone().unwrap_or_else(|| Name::new(spelling(&value.expr)));
    let function = aggregate.expr.as_call().filter(|_| has_several).map(|call| &call.name.name);
    match aggregate.alias.as_ref().or(function) {
        Some(alias) => name.with_suffix(&format!("_{alias}")),
        None => name,
    }
}
