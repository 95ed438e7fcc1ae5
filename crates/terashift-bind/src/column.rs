//! Decides what a name in an expression is: a column, an alias, a variable or a JSON path.

use terashift_ir::{
    AccessStep, Binding, ColumnRef, DataType, Expr, ExprKind, Finding, Name, ObjectName,
    RelationRef, Span, TableRef, Type, Variable,
};

use crate::binder::Binder;
use crate::partition::pseudo_column;
use crate::scope::{Found, Matches, Progress, Source};
use crate::types;

struct Resolved {
    binding: Binding,
    ty: Type,
}

impl Resolved {
    fn unknown() -> Resolved {
        Resolved::unplaced(Type::default())
    }

    fn unplaced(ty: Type) -> Resolved {
        Resolved { binding: Binding::Unresolved, ty }
    }

    fn column(Found { source, position, column }: Found, depth: u8) -> Resolved {
        Resolved {
            binding: Binding::Source { source, position, depth, origin: column.origin },
            ty: column.ty,
        }
    }

    fn somewhere_in(source: &Source, depth: u8) -> Resolved {
        let binding = Binding::Source { source: source.id, position: None, depth, origin: None };
        Resolved { binding, ty: Type::default() }
    }
}

impl Binder<'_> {
    pub fn column(&mut self, expr: &mut Expr) {
        let ExprKind::Column(column) = &mut expr.kind else { return };
        let resolved = match &mut column.table {
            None => self.bare_column(&column.name, expr.span),
            Some(qualifier) => self.qualified_column(qualifier, &column.name, expr.span),
        };
        match resolved {
            Some(Resolved { binding, ty }) => (column.binding, expr.ty) = (binding, ty),
            None => self.not_a_column(expr),
        }
        self.partition_number(expr);
    }

    pub fn variable_type(&self, variable: &Variable) -> Option<Type> {
        let mut declared = self.variables.iter().rev();
        declared.find(|(declared, _)| declared == variable).map(|(_, ty)| ty.clone())
    }

    /// Binds a select item of the scope at `level`, unless a use of its alias already has.
    pub fn select_item(&mut self, level: usize, item: usize) {
        let scope = &mut self.scopes[level];
        if scope.progress[item] != Progress::Unbound {
            return;
        }
        scope.progress[item] = Progress::Binding;
        let mut expr = scope.items[item].expr.take();
        let interrupted = (scope.current_item.replace(item), scope.preferred.take());
        let inner_scopes =
            (level + 1 < self.scopes.len()).then(|| self.scopes.split_off(level + 1));
        let supplied = expr.as_column().map(|column| &column.name);
        let supplied = supplied.filter(|name| pseudo_column(name).is_some()).cloned();
        self.expr(&mut expr);
        if let Some(inner_scopes) = inner_scopes {
            self.scopes.extend(inner_scopes);
        }
        let scope = &mut self.scopes[level];
        (scope.current_item, scope.preferred) = interrupted;
        if expr.as_column().is_none() {
            scope.items[item].alias = scope.items[item].alias.take().or(supplied);
        }
        scope.items[item].expr = expr;
        scope.progress[item] = Progress::Bound;
    }

    /// Teradata joins in a table that is named but is not in FROM.
    pub fn imply_table(&mut self, name: ObjectName, span: Span) {
        let mut table = TableRef::from(RelationRef::new(name, span));
        self.declare_table(&mut table);
        if let Some(scope) = self.scopes.last_mut() {
            scope.implied.push(table);
        }
    }

    fn depth_of(&self, level: usize) -> u8 {
        u8::try_from(self.scopes.len() - 1 - level).unwrap_or(u8::MAX)
    }

    fn bare_column(&mut self, name: &Name, span: Span) -> Option<Resolved> {
        let mut perhaps: Option<Resolved> = None;
        for level in (0..self.scopes.len()).rev() {
            let (scope, depth) = (&self.scopes[level], self.depth_of(level));
            if scope.hidden {
                continue;
            }
            match scope.find_column(name) {
                Matches::None => {}
                // An inner table whose columns are unknown would come first if it had the name.
                _ if perhaps.is_some() => return Some(Resolved::unknown()),
                Matches::One(found) => return Some(Resolved::column(found, depth)),
                Matches::Several => {
                    let consequence =
                        format!("more than one table has a column {name}, which Teradata refuses");
                    self.report(Finding::manual("ambiguous-column", span, consequence));
                    return Some(Resolved::unknown());
                }
            }
            if let Some((_, ty)) = scope.expansion.as_ref().filter(|(alias, _)| alias == name) {
                return Some(Resolved::unplaced(ty.clone()));
            }
            if let Some(alias) = perhaps.is_none().then(|| self.alias(level, name, span)).flatten()
            {
                return Some(alias);
            }
            for source in self.scopes[level].sources.iter().filter(|source| source.is_open()) {
                perhaps = Some(if perhaps.is_none() {
                    Resolved::somewhere_in(source, depth)
                } else {
                    Resolved::unknown()
                });
            }
        }
        perhaps.filter(|_| {
            self.variable_type(&Variable { record: None, name: name.clone() }).is_none()
        })
    }

    fn alias(&mut self, level: usize, name: &Name, span: Span) -> Option<Resolved> {
        let scope = &self.scopes[level];
        let item = scope.find_alias(name)?;
        if scope.sources.iter().any(Source::is_open) {
            // In `COALESCE(x, 0) AS x` the name is a column too, and a column beats an alias.
            // So too where the alias is made from the item in hand, which would be a circle.
            let in_hand = scope.current_item.and_then(|own| scope.items[own].alias.as_ref());
            let leads_back = |own: &Name| own == name || Some(own) == in_hand;
            if scope.items[item]
                .expr
                .any(|expr| expr.as_column().is_some_and(|column| leads_back(&column.name)))
            {
                return None;
            }
            let needs_groups = |expr: &Expr| {
                expr.as_call()
                    .is_some_and(|call| call.window.is_some() || types::is_aggregate(call))
            };
            if scope.before_grouping && scope.items[item].expr.any(needs_groups) {
                return None;
            }
            if scope.current_item.is_some_and(|current| current < item) {
                let consequence = format!(
                    "{name} was read as the alias defined later in the list; if a table that is not in the \
                     repository has a column of that name, Teradata reads the column"
                );
                self.report(Finding::review("alias-or-column", span, consequence));
            }
        }
        self.select_item(level, item);
        let binding = Binding::Alias { item: item as u32, depth: self.depth_of(level) };
        Some(Resolved { binding, ty: self.scopes[level].items[item].expr.ty.clone() })
    }

    fn find_source(&self, qualifier: &ObjectName) -> Option<(usize, &Source)> {
        let mut visible = self.scopes.iter().enumerate().rev().filter(|(_, scope)| !scope.hidden);
        visible.find_map(|(level, scope)| {
            Some((level, scope.sources.iter().find(|source| source.is_called(qualifier))?))
        })
    }

    fn qualified_column(
        &mut self,
        qualifier: &mut ObjectName,
        name: &Name,
        span: Span,
    ) -> Option<Resolved> {
        let (level, source) = self.find_source(qualifier)?;
        let depth = self.depth_of(level);
        if qualifier.database.is_some() {
            let namesakes = self
                .scopes
                .iter()
                .flat_map(|scope| &scope.sources)
                .filter(|other| other.name == source.name);
            if namesakes.count() == 1 {
                qualifier.database = None;
            }
        }
        if let Some(found) = source.find(name) {
            return Some(Resolved::column(found, depth));
        }
        let mut resolved = Resolved::somewhere_in(source, depth);
        if let Some(ty) = pseudo_column(name) {
            resolved.ty = ty;
        } else if !source.is_open() {
            self.report_unknown_column(name, Some(&qualifier.name), span);
        }
        Some(resolved)
    }

    fn not_a_column(&mut self, expr: &mut Expr) {
        let ExprKind::Column(column) = &mut expr.kind else { return };
        let record = column.table.as_ref().map(|table| table.name.clone());
        let variable = Variable { record, name: column.name.clone() };
        if let Some(ty) = self.variable_type(&variable) {
            (expr.kind, expr.ty) = (ExprKind::Variable(Box::new(variable)), ty);
            return;
        }
        let Some(qualifier) = column.table.clone() else {
            column.binding = Binding::Unresolved;
            match pseudo_column(&column.name) {
                Some(ty) => expr.ty = ty,
                None => self.report_unknown_column(&column.name, None, expr.span),
            }
            return;
        };
        if let Some((base, steps)) = self.path_into_column(&qualifier, &column.name) {
            let base = Box::new(Expr::new(ExprKind::Column(Box::new(base)), expr.span));
            expr.kind = ExprKind::Access { base, steps };
            self.expr(expr);
        } else if self.scopes.last().is_some_and(|scope| !scope.hidden) && self.catalog.is_some() {
            self.imply_table(qualifier.clone(), expr.span);
            if self.find_source(&qualifier).is_some() {
                self.column(expr);
            }
        } else {
            self.report_unknown_column(&column.name, Some(&qualifier.name), expr.span);
        }
    }

    /// Reads `a.b.c`, whose table `a.b` is not in scope, as fields of the column `a.b` or `a`.
    fn path_into_column(
        &self,
        qualifier: &ObjectName,
        name: &Name,
    ) -> Option<(ColumnRef, Vec<AccessStep>)> {
        let base = |table, name: &Name| ColumnRef {
            table,
            name: name.clone(),
            binding: Binding::Unresolved,
        };
        let field = |name: &Name| AccessStep::Field(name.clone());
        let has_fields = |name: &Name| {
            self.scopes
                .iter()
                .flat_map(|scope| &scope.sources)
                .filter_map(|source| source.find(name))
                .any(|found| {
                    matches!(found.column.ty.data, DataType::Json(_) | DataType::UserDefined)
                })
        };
        match &qualifier.database {
            None => has_fields(&qualifier.name)
                .then(|| (base(None, &qualifier.name), vec![field(name)])),
            Some(first) if self.find_source(&ObjectName::bare(first.clone())).is_some() => Some((
                base(Some(ObjectName::bare(first.clone())), &qualifier.name),
                vec![field(name)],
            )),
            Some(first) => has_fields(first)
                .then(|| (base(None, first), vec![field(&qualifier.name), field(name)])),
        }
    }

    pub fn report_unknown_column(&mut self, name: &Name, table: Option<&Name>, span: Span) {
        if name.templated {
            return;
        }
        let consequence = match table {
            Some(table) => format!("{table} has no column {name}, so Teradata would refuse this"),
            None => format!("no table here has a column {name}, so Teradata would refuse this"),
        };
        self.report(Finding::manual("unknown-column", span, consequence));
    }
}
