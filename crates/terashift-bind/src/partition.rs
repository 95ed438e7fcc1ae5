//! The columns that Teradata supplies itself. PARTITION stands for its table's partitioning.

use terashift_ir::{
    Binding, Children, DataType, Expr, ExprKind, Finding, Name, ObjectName, PartitionLevel, Span,
    Table, Type, VisitorMut,
};

use crate::binder::Binder;
use crate::scope::Source;

pub(crate) fn pseudo_column(name: &Name) -> Option<Type> {
    if partition_level(name).is_some() || name.is("SAMPLEID") {
        Some(DataType::Integer.into())
    } else {
        name.is("ROWID").then(|| DataType::Byte(10).into())
    }
}

/// `n` for `PARTITION#Ln`, and 0 for `PARTITION`.
fn partition_level(name: &Name) -> Option<usize> {
    let (word, level) = name.as_str().split_at_checked("PARTITION".len())?;
    match word.eq_ignore_ascii_case("PARTITION").then_some(level)? {
        "" => Some(0),
        level => level.strip_prefix('#')?.strip_prefix(['L', 'l'])?.parse().ok(),
    }
}

impl Binder<'_> {
    /// Replaces a column that no source stores, if it is a partition number.
    pub fn partition_number(&mut self, expr: &mut Expr) {
        let Some(column) = expr.as_column().filter(|_| self.catalog.is_some()) else { return };
        let Some(level) = partition_level(&column.name) else { return };
        let source = match column.binding {
            Binding::Source { source, position: None, .. } => {
                self.scopes.iter().flat_map(|scope| &scope.sources).find(|own| own.id == source)
            }
            Binding::Unresolved => match self.scopes.last().map(|scope| &scope.sources[..]) {
                Some([only]) => Some(only),
                _ => None,
            },
            _ => return,
        };
        match source.and_then(|source| number_in(source, level, expr.span)) {
            Some(number) => {
                *expr = number;
                self.expr(expr);
            }
            None => {
                let consequence =
                    format!("Redshift has no {}, and its numbering is not known", column.name);
                self.report(Finding::manual("system-column", expr.span, consequence));
            }
        }
    }
}

fn number_in(source: &Source, level: usize, span: Span) -> Option<Expr> {
    struct Qualify(Option<ObjectName>, Span);
    impl VisitorMut for Qualify {
        fn expr(&mut self, expr: &mut Expr) {
            expr.span = self.1;
            match &mut expr.kind {
                ExprKind::Column(column) => column.table.clone_from(&self.0),
                _ => expr.walk_children_mut(self),
            }
        }
    }
    // Where an outer join finds no row, the number is NULL and not that of a NULL value.
    let table = source.relation.as_ref()?.table().filter(|_| !source.nullable)?;
    let mut number = numbering(table, level)?;
    Qualify(source.name.clone().map(ObjectName::bare), span).expr(&mut number);
    Some(number)
}

/// Absent for the number that combines several levels, and for a level of columns.
fn numbering(table: &Table, level: usize) -> Option<Expr> {
    let found = match (level, &table.partitioning[..]) {
        (0, [_, _, ..]) => return None,
        (_, levels) => levels.get(level.saturating_sub(1)),
    };
    match found {
        None => Some(Expr::integer(0)),
        Some(PartitionLevel::Rows(number)) if number.ty.data.is_integer() => Some(number.clone()),
        Some(_) => None,
    }
}
