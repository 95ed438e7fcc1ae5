//! Expressions written as SQL with `:name` holes, and parsed into IR on first use.

use terashift_ir::{
    CastStyle, Children, DataType, Expr, ExprKind, Finding, Name, RedshiftType, Span, Type,
    VisitorMut,
};

use crate::types::redshift_type;

/// An untyped expression with Teradata's meaning: `template!(":a + :b", a, b = Expr::integer(1))`.
macro_rules! template {
    (@$parse:ident $sql:literal $(, $hole:ident $(= $value:expr)?)* $(,)?) => {{
        use $crate::template::Template;
        static TEMPLATE: std::sync::LazyLock<Template> = std::sync::LazyLock::new(|| {
            Template::$parse($sql).expect("templates are checked by tests")
        });
        TEMPLATE.fill(&mut [$((stringify!($hole), template!(@value $hole $($value)?))),*])
    }};
    (@value $hole:ident) => { $hole };
    (@value $hole:ident $value:expr) => { $value };
    ($($arguments:tt)*) => { template!(@teradata $($arguments)*) };
}

/// Like `template!`, with Redshift's meaning. See [`Template::redshift`].
macro_rules! redshift {
    ($($arguments:tt)*) => { template!(@redshift $($arguments)*) };
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub expr: Expr,
    /// Each hole's name, once for each use.
    pub holes: Vec<Name>,
}

impl Template {
    pub fn teradata(sql: &str) -> Result<Template, Finding> {
        Template::parse(sql, false)
    }

    /// Reads Redshift's SQL with Teradata's grammar. A CAST is Redshift's, a bare word such as a
    /// date part stays a word, and `%` is spelt MOD.
    pub fn redshift(sql: &str) -> Result<Template, Finding> {
        Template::parse(sql, true)
    }

    /// A hole that `values` does not name is left out if it ends a call's arguments.
    pub fn fill(&self, values: &mut [(&str, Expr)]) -> Expr {
        let mut expr = self.expr.clone();
        Filler { values, holes_left: &self.holes }.expr(&mut expr);
        expr
    }

    pub fn uses_of(&self, hole: &str) -> usize {
        self.holes.iter().filter(|name| name.is(hole)).count()
    }

    fn parse(sql: &str, is_redshift: bool) -> Result<Template, Finding> {
        let mut expr = terashift_teradata::parse_expression(sql)?;
        let mut reader = Reader { is_redshift, holes: Vec::new() };
        reader.expr(&mut expr);
        Ok(Template { expr, holes: reader.holes })
    }
}

struct Reader {
    is_redshift: bool,
    holes: Vec<Name>,
}

impl VisitorMut for Reader {
    fn expr(&mut self, expr: &mut Expr) {
        expr.walk_children_mut(self);
        // Positions in a template mean nothing in the file that is being converted.
        expr.span = Span::NONE;
        match &mut expr.kind {
            ExprKind::Variable(hole) => self.holes.push(hole.name.clone()),
            ExprKind::Column(word) if self.is_redshift => {
                expr.kind = ExprKind::Keyword(word.name.text.clone());
            }
            ExprKind::Cast(cast) if self.is_redshift => {
                let to = match cast.to.data {
                    Some(DataType::VarChar(bytes)) => Some(RedshiftType::VarChar(bytes)),
                    data => data.and_then(|data| redshift_type(&Type::from(data))),
                };
                if let Some(to) = to {
                    let operand = Box::new(cast.operand.take());
                    let or_null = cast.style == CastStyle::Try;
                    expr.kind = ExprKind::RedshiftCast { operand, to, or_null };
                }
            }
            _ => {}
        }
    }
}

struct Filler<'a, 'name> {
    values: &'a mut [(&'name str, Expr)],
    holes_left: &'a [Name],
}

impl VisitorMut for Filler<'_, '_> {
    fn expr(&mut self, expr: &mut Expr) {
        let ExprKind::Variable(hole) = &expr.kind else {
            let is_absent = |arg: &Expr| {
                matches!(&arg.kind, ExprKind::Variable(hole)
                    if !self.values.iter().any(|(name, _)| hole.name.is(name)))
            };
            let absent = expr
                .as_call()
                .map_or(0, |call| call.args.iter().rev().take_while(|arg| is_absent(arg)).count());
            expr.walk_children_mut(self);
            if let ExprKind::Call(call) = &mut expr.kind {
                call.args.truncate(call.args.len() - absent);
            }
            return;
        };
        self.holes_left = self.holes_left.get(1..).unwrap_or_default();
        if let Some((_, value)) = self.values.iter_mut().find(|(name, _)| hole.name.is(name)) {
            *expr = if self.holes_left.contains(&hole.name) { value.clone() } else { value.take() };
        }
    }
}
