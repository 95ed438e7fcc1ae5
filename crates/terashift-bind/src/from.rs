//! Binds a FROM clause: first its tables, and once the select list is known, its conditions.

use terashift_ir::{ExprKind, JoinKind, Query, SelectItem, TableKind, TableRef};

use crate::binder::Binder;
use crate::query::{Columns, possible_cte_name};
use crate::reshape::as_unpivot;
use crate::scope::Source;

impl Binder<'_> {
    /// Adds a table, or each table of a join, to the innermost scope.
    pub fn declare_table(&mut self, table: &mut TableRef) {
        let TableKind::Join(join) = &mut table.kind else {
            table.id = self.next_source();
            let columns = self.hiding_neighbours(|binder| binder.columns_of(table));
            table.columns = self.renamed(columns, &table.column_aliases, table.span);
            if let Some(scope) = self.scopes.last_mut() {
                scope.sources.push(Source::of(table));
            }
            return;
        };
        let first = self.declared_tables();
        self.declare_table(&mut join.first);
        for step in &mut join.steps {
            let joined = self.declared_tables();
            self.declare_table(&mut step.table);
            let end = self.declared_tables();
            let nullable = match step.kind {
                JoinKind::Inner | JoinKind::Cross => continue,
                JoinKind::Left => joined..end,
                JoinKind::Right => first..joined,
                JoinKind::Full => first..end,
            };
            if let Some(scope) = self.scopes.last_mut() {
                scope.make_nullable(nullable);
            }
        }
    }

    /// `first` is the place of the tables' first source in the scope.
    pub fn join_conditions(&mut self, tables: &mut [TableRef], first: usize) {
        tables.iter_mut().fold(first, |next, table| self.conditions_of(table, next));
    }

    fn declared_tables(&self) -> usize {
        self.scopes.last().map_or(0, |scope| scope.sources.len())
    }

    /// Returns the place of the source after the table's last.
    fn conditions_of(&mut self, table: &mut TableRef, first: usize) -> usize {
        match &mut table.kind {
            TableKind::Join(join) => {
                let mut end = self.conditions_of(&mut join.first, first);
                for step in &mut join.steps {
                    end = self.conditions_of(&mut step.table, end);
                    self.preferring(first..end, |binder| binder.parts(&mut step.on));
                }
                return end;
            }
            TableKind::Function(function) => {
                // What the function returns may have the names of what it is given.
                let returned = self.swap_columns(first, Some([].into()));
                self.parts(&mut function.call.args);
                self.parts(&mut function.partition_by);
                self.parts(&mut function.order_by);
                self.swap_columns(first, returned);
            }
            _ => {}
        }
        first + 1
    }

    fn swap_columns(&mut self, source: usize, columns: Columns) -> Columns {
        std::mem::replace(&mut self.scopes.last_mut()?.sources.get_mut(source)?.columns, columns)
    }

    pub fn preferring(&mut self, sources: std::ops::Range<usize>, bind: impl FnOnce(&mut Self)) {
        let Some(level) = self.scopes.len().checked_sub(1) else { return };
        self.scopes[level].preferred = Some(sources);
        bind(self);
        self.scopes[level].preferred = None;
    }

    fn columns_of(&mut self, table: &mut TableRef) -> Columns {
        self.parts(&mut table.temporal);
        if let Some(name) = possible_cte_name(&table.kind)
            && let Some(cte) = self.ctes.iter().rev().find(|cte| cte.name == *name)
        {
            table.kind = TableKind::Cte(name.clone());
            return cte.columns.clone();
        }
        if let TableKind::Function(function) = &table.kind
            && let Some(unpivot) = as_unpivot(function)
        {
            table.kind = TableKind::Unpivot(Box::new(unpivot));
        }
        match &mut table.kind {
            TableKind::Named(reference) => {
                self.relation(reference);
                reference.relation.as_ref()?.columns.clone()
            }
            TableKind::Derived(query) => {
                self.query(query);
                let is_known = !table.column_aliases.is_empty() || !has_supplied_columns(query);
                query.columns.clone().filter(|_| is_known)
            }
            TableKind::Pivot(pivot) => self.pivot(pivot),
            TableKind::Unpivot(unpivot) => self.unpivot(unpivot, table.span),
            TableKind::Function(function) => self.table_function(function, table.span),
            TableKind::Cte(_) | TableKind::Join(_) => None,
        }
    }
}

/// A placeholder with no alias brings the name of its column, or of several.
fn has_supplied_columns(query: &Query) -> bool {
    let is_supplied = |item: &SelectItem| {
        item.alias.is_none() && matches!(item.expr.kind, ExprKind::Placeholder(_))
    };
    query.body.selects().first().is_some_and(|select| select.items.iter().any(is_supplied))
}
