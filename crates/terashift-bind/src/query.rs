//! Binds a query: its CTEs, its branches and its ORDER BY.

use std::sync::Arc;

use terashift_ir::{
    Children, Column, Cte, DataType, ExprKind, Finding, Name, OrderKey, Query, QueryBody, Span,
    TableKind, TableRef, Visitor, Walk,
};

use crate::binder::Binder;
use crate::select::Stars;

pub(crate) type Columns = Option<Arc<[Column]>>;

pub(crate) struct KnownCte {
    pub name: Name,
    pub columns: Columns,
}

impl Binder<'_> {
    pub fn query(&mut self, query: &mut Query) {
        self.query_with(query, Stars::Expand);
    }

    pub fn existence_query(&mut self, query: &mut Query) {
        self.query_with(query, Stars::Keep);
    }

    /// `columns` under new names. Without them, the names alone are known.
    pub fn renamed(&mut self, columns: Columns, names: &[Name], span: Span) -> Columns {
        if names.is_empty() {
            return columns;
        }
        let known = columns.as_deref().unwrap_or_default();
        if columns.is_some() {
            self.check_count("column names", names.len(), known.len(), span);
        }
        let column = |(position, name): (usize, &Name)| Column {
            name: name.clone(),
            ..known.get(position).cloned().unwrap_or_default()
        };
        Some(names.iter().enumerate().map(column).collect())
    }

    pub fn check_count(&mut self, what: &str, given: usize, expected: usize, span: Span) {
        if given != expected {
            let consequence =
                format!("{given} {what} for {expected} columns, which Teradata refuses");
            self.report(Finding::manual("column-count", span, consequence));
        }
    }

    fn query_with(&mut self, query: &mut Query, stars: Stars) {
        let outer_ctes = self.ctes.len();
        self.common_tables(&mut query.with);
        query.columns = match &mut query.body {
            QueryBody::Select(select) => self.select(select, &mut query.order_by, stars),
            body => {
                let columns = self.body(body);
                query.order_by.iter_mut().for_each(|key| self.key_of_result(key, &columns));
                columns
            }
        };
        self.parts(&mut query.limit);
        self.ctes.truncate(outer_ctes);
    }

    fn body(&mut self, body: &mut QueryBody) -> Columns {
        match body {
            QueryBody::Select(select) => self.select(select, &mut [], Stars::Expand),
            QueryBody::Nested(query) => {
                self.query(query);
                query.columns.clone()
            }
            QueryBody::SetOperation { branches, .. } => {
                let (first, others) = branches.split_first_mut()?;
                // The first branch fixes the names and types.
                let mut columns = self.body(first).map(|columns| columns.to_vec());
                for branch in others {
                    let theirs = self.body(branch);
                    let Some(columns) = &mut columns else { continue };
                    if let (Some(theirs), Some(select)) = (&theirs, branch.selects().first()) {
                        self.check_count(
                            "values in this branch",
                            theirs.len(),
                            columns.len(),
                            select.span,
                        );
                    }
                    for (position, column) in columns.iter_mut().enumerate() {
                        let other = theirs.as_ref().and_then(|theirs| theirs.get(position));
                        column.ty.not_null &= other.is_some_and(|other| other.ty.not_null);
                        column.origin = column
                            .origin
                            .filter(|_| other.is_some_and(|other| other.origin == column.origin));
                    }
                }
                columns.map(Arc::from)
            }
        }
    }

    /// A set operation is ordered by its own columns, which a name is turned into the position of.
    fn key_of_result(&mut self, key: &mut OrderKey, columns: &Columns) {
        let Some(columns) = columns else { return };
        if let Some(name) = key.expr.as_column().map(|column| &column.name) {
            match columns.iter().position(|column| column.name == *name) {
                Some(index) => key.expr.kind = ExprKind::Ordinal(index as u32 + 1),
                None => return self.report_unknown_column(name, None, key.expr.span),
            }
        }
        if let ExprKind::Ordinal(position) = key.expr.kind {
            self.check_ordinal(position, columns.len(), key.expr.span);
            let column = (position as usize).checked_sub(1).and_then(|index| columns.get(index));
            key.expr.ty = column.map_or(DataType::Unknown.into(), |column| column.ty.clone());
        }
    }

    pub fn check_ordinal(&mut self, position: u32, items: usize, span: Span) {
        if !(1..=items).contains(&(position as usize)) {
            let consequence =
                format!("the select list has no item {position}, so Teradata would refuse this");
            self.report(Finding::manual("column-count", span, consequence));
        }
    }

    fn common_tables(&mut self, ctes: &mut Vec<Cte>) {
        put_in_dependency_order(ctes);
        for cte in ctes {
            let span = cte.query.span;
            if cte.recursive {
                let seed = self.seed_columns(&mut cte.query);
                let columns = self.renamed(seed, &cte.column_names, span);
                self.ctes.push(KnownCte { name: cte.name.clone(), columns });
                self.hiding_neighbours(|binder| binder.query(&mut cte.query));
            } else {
                self.hiding_neighbours(|binder| binder.query(&mut cte.query));
                let columns = self.renamed(cte.query.columns.clone(), &cte.column_names, span);
                self.ctes.push(KnownCte { name: cte.name.clone(), columns });
            }
        }
    }

    /// A recursive CTE has the types of its first member, and any of its values may be NULL.
    fn seed_columns(&mut self, query: &mut Query) -> Columns {
        let seed = query.body.selects_mut().into_iter().next()?;
        let mut columns = self.select(seed, &mut [], Stars::Expand)?.to_vec();
        for column in &mut columns {
            (column.ty.not_null, column.origin) = (false, None);
        }
        Some(columns.into())
    }

    pub fn hiding_neighbours<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> T {
        // Only a FROM clause has neighbours to hide: elsewhere the scope has all its sources.
        let level = self
            .scopes
            .len()
            .checked_sub(1)
            .filter(|&level| self.scopes[level].progress.is_empty());
        let was_hidden = level.map(|level| std::mem::replace(&mut self.scopes[level].hidden, true));
        let result = bind(self);
        if let (Some(level), Some(was_hidden)) = (level, was_hidden) {
            self.scopes[level].hidden = was_hidden;
        }
        result
    }
}

/// Also marks the CTEs that read themselves.
fn put_in_dependency_order(ctes: &mut Vec<Cte>) {
    let reads: Vec<Vec<usize>> = ctes.iter().map(|cte| ctes_read_by(&cte.query, ctes)).collect();
    for (index, cte) in ctes.iter_mut().enumerate() {
        // Without a UNION, a CTE that names itself reads the table of the same name.
        cte.recursive = reads[index].contains(&index)
            && matches!(cte.query.body, QueryBody::SetOperation { .. });
    }
    if reads.iter().enumerate().all(|(index, read)| read.iter().all(|&other| other <= index)) {
        return;
    }
    fn place(
        index: usize,
        reads: &[Vec<usize>],
        waiting: &mut [Option<Cte>],
        ordered: &mut Vec<Cte>,
    ) {
        if let Some(cte) = waiting[index].take() {
            reads[index].iter().for_each(|&other| place(other, reads, waiting, ordered));
            ordered.push(cte);
        }
    }
    let mut waiting: Vec<_> = ctes.drain(..).map(Some).collect();
    (0..reads.len()).for_each(|index| place(index, &reads, &mut waiting, ctes));
}

fn ctes_read_by(query: &Query, ctes: &[Cte]) -> Vec<usize> {
    struct Reads<'c>(&'c [Cte], Vec<usize>);
    impl Visitor for Reads<'_> {
        fn table(&mut self, table: &TableRef) {
            if let Some(name) = possible_cte_name(&table.kind) {
                self.1.extend(self.0.iter().position(|cte| cte.name == *name));
            }
            table.walk_children(self);
        }
    }
    let mut reads = Reads(ctes, Vec::new());
    query.walk(&mut reads);
    reads.1
}

pub(crate) fn possible_cte_name(table: &TableKind) -> Option<&Name> {
    match table {
        TableKind::Cte(name) => Some(name),
        TableKind::Named(named) if named.name.database.is_none() && named.relation.is_none() => {
            Some(&named.name.name)
        }
        _ => None,
    }
}
