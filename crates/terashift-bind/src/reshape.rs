//! The columns of PIVOT, UNPIVOT, table functions and table operators.

use terashift_ir::{
    Charset, Column, DataType, Expr, ExprKind, Literal, Name, Pivot, SelectItem, Span,
    TableFunction, TableRef, Type, Unpivot,
};

use crate::binder::Binder;
use crate::query::Columns;
use crate::types;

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
        let is_consumed = |name: &Name| {
            let mut exprs = pivot.aggregates.iter().map(|item| &item.expr).chain(&pivot.keys);
            exprs.any(|expr| {
                expr.any(|part| part.as_column().is_some_and(|column| column.name == *name))
            })
        };
        let kept = source.into_iter().filter(|column| !is_consumed(&column.name));
        let cells = pivot.values.iter().flat_map(|value| {
            pivot.aggregates.iter().map(move |aggregate| Column {
                name: pivot_column_name(value, aggregate),
                ty: Type { not_null: false, ..aggregate.expr.ty.clone() },
                origin: None,
            })
        });
        Some(kept.chain(cells).collect())
    }

    pub fn unpivot(&mut self, unpivot: &mut Unpivot, span: Span) -> Columns {
        let source =
            self.reading(&mut unpivot.source, |binder| binder.parts(&mut unpivot.groups))?;
        let groups: Vec<&[Name]> = unpivot.groups.iter().map(|group| &group.columns[..]).collect();
        let label = unpivot
            .groups
            .iter()
            .filter_map(|group| group.label.as_ref())
            .find(|label| label.ty.data.is_numeric());
        let label = Column {
            name: unpivot.label_column.clone(),
            ty: label.map_or_else(label_type, |label| label.ty.clone()),
            origin: None,
        };
        Some(self.unpivoted(source, &groups, label, &unpivot.value_columns, span).into())
    }

    /// Its arguments wait for `join_conditions`, since they may name any table of the FROM.
    pub fn table_function(&mut self, function: &mut TableFunction, span: Span) -> Columns {
        self.function_name(&mut function.call, span);
        let mut first_input = None;
        for input in &mut function.inputs {
            let columns = self.reading(&mut input.table, |binder| {
                binder.parts(&mut input.partition_by);
                binder.parts(&mut input.order_by);
            });
            first_input.get_or_insert(columns);
        }
        if function.call.is("TD_UNPIVOT") {
            return self.td_unpivot(function, first_input??, span);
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

    fn td_unpivot(&mut self, function: &TableFunction, source: Vec<Column>, span: Span) -> Columns {
        let setting = |name: &str| -> Option<Vec<&str>> {
            function
                .settings
                .iter()
                .find(|setting| setting.is(name))?
                .args
                .iter()
                .map(Expr::as_string)
                .collect()
        };
        let names = |list: &str| {
            list.split(',').map(|name| Name::new(name.trim().trim_matches('"'))).collect()
        };
        let groups: Vec<Vec<Name>> = setting("COLUMN_LIST")?.into_iter().map(names).collect();
        let groups: Vec<&[Name]> = groups.iter().map(Vec::as_slice).collect();
        let values: Vec<Name> = setting("VALUE_COLUMNS")?.into_iter().flat_map(names).collect();
        let label = Column {
            name: Name::new(*setting("UNPIVOT_COLUMN")?.first()?),
            ty: label_type(),
            origin: None,
        };
        Some(self.unpivoted(source, &groups, label, &values, span).into())
    }

    fn unpivoted(
        &mut self,
        source: Vec<Column>,
        groups: &[&[Name]],
        label: Column,
        values: &[Name],
        span: Span,
    ) -> Vec<Column> {
        let mut cells: Vec<Option<Type>> = vec![None; values.len()];
        for (name, cell) in groups.iter().flat_map(|group| group.iter().zip(0..values.len())) {
            match source.iter().find(|column| column.name == *name) {
                Some(Column { ty, .. }) => {
                    cells[cell] = Some(types::common(cells[cell].as_ref().unwrap_or(ty), ty))
                }
                None => self.report_unknown_column(name, None, span),
            }
        }
        let kept = source
            .into_iter()
            .filter(|column| !groups.iter().any(|group| group.contains(&column.name)));
        let values = values.iter().zip(cells).map(|(name, ty)| Column {
            name: name.clone(),
            ty: Type { not_null: false, ..ty.unwrap_or_default() },
            origin: None,
        });
        kept.chain([label]).chain(values).collect()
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

fn label_type() -> Type {
    Type { charset: Charset::Unicode, not_null: true, ..DataType::VarChar(128).into() }
}

/// The value's alias or its own text, then the aggregate's alias if it has one.
fn pivot_column_name(value: &SelectItem, aggregate: &SelectItem) -> Name {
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
    match &aggregate.alias {
        Some(alias) => name.with_suffix(&format!("_{alias}")),
        None => name,
    }
}
