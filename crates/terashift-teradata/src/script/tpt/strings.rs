//! Parses the SQL that a TPT job holds in strings.

use terashift_ir::{
    Children, Expr, Query, RelationRef, Select, Span, Statement, StatementKind, TableRef,
    VisitorMut, Walk,
};

use crate::script::Splitter;

impl Splitter<'_> {
    /// The statements of `sql`, the value of the strings at `span`. Doubled quotes and variables
    /// move every position in it, so all of its nodes get that span.
    pub(super) fn statements_in(&mut self, sql: &str, span: Span) -> Vec<Statement> {
        let placed = " ".repeat(span.start as usize) + sql;
        let mut statements =
            crate::script::parse(&placed, span.start as usize..placed.len(), self.options);
        for statement in &mut statements {
            statement.findings.iter_mut().for_each(|finding| finding.span = span);
            statement.comments.iter_mut().for_each(|comment| comment.span = span);
            self.scanner.comments.append(&mut statement.comments);
        }
        statements.retain(|statement| statement.kind != StatementKind::Empty);
        statements.walk_mut(&mut Place(span));
        statements
    }
}

struct Place(Span);

macro_rules! place {
    ($($method:ident: $node:ty),*) => {
        impl VisitorMut for Place {
            $(fn $method(&mut self, node: &mut $node) {
                node.span = self.0;
                node.walk_children_mut(self);
            })*
        }
    };
}

place!(
    statement: Statement, query: Query, select: Select, table: TableRef, relation: RelationRef, expr: Expr
);
