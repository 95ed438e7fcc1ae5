//! What a name in an expression means: a variable, a column of this block or the next one out, or an alias.

use datafusion::common::ExprSchema;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::sql::sqlparser::ast::Ident;
use itertools::Itertools;

use super::Output;
use super::aggregates::AggregateUse;
use super::binder::Binder;
use super::grouping::{has_aggregate, has_window};
use super::kernels::pinned;
use super::rows::{extend, filter, node_count};
use super::seal::Sealer;
use crate::error::{EngineError, Result, sqlstate};
use crate::types::{SqlType, Typed};

/// An alias is written out again at each use up to this many nodes, and computed once beyond.
const MAX_REPEATED_NODES: usize = 100;
/// An item this large is made to compute each alias in it once.
const MAX_OPEN_ITEM_NODES: usize = 1000;
/// The largest expression that aliases or SQL functions may grow into.
const MAX_INLINED_NODES: usize = 50_000;

#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub value: Typed,
}

impl Named {
    pub fn new(name: &str, value: Typed) -> Self {
        Self { name: name.to_owned(), value }
    }

    pub fn output(&self) -> Output {
        Output { name: self.name.clone(), ty: self.value.ty }
    }

    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('\0')
    }
}

/// An item of a FROM clause.
#[derive(Clone)]
pub struct Range {
    /// The database and schema that may precede the name of a table without an alias, then its name.
    pub path: Vec<String>,
    pub columns: Vec<Named>,
}

/// The rows of a FROM clause, or of a part of one, and the names that reach them.
#[derive(Clone)]
pub struct Input {
    pub plan: LogicalPlan,
    pub ranges: Vec<Range>,
    /// What `*` and bare names see: a column of USING is here once.
    pub columns: Vec<Named>,
}

impl Default for Input {
    /// The one empty row of a SELECT without FROM.
    fn default() -> Self {
        let mut plan = LogicalPlan::default();
        if let LogicalPlan::EmptyRelation(relation) = &mut plan {
            relation.produce_one_row = true;
        }
        Self { plan, ranges: Vec::new(), columns: Vec::new() }
    }
}

impl Input {
    pub fn range(&self, path: &[&str]) -> Result<Option<&Range>> {
        let is_named = |range: &&Range| {
            path.len() <= range.path.len()
                && range
                    .path
                    .iter()
                    .rev()
                    .zip(path.iter().rev())
                    .all(|(own, written)| own == written)
        };
        self.ranges.iter().filter(is_named).at_most_one().map_err(|_| {
            let message = format!("table reference \"{}\" is ambiguous", path.join("."));
            EngineError::rejected(sqlstate::AMBIGUOUS_ALIAS, message)
        })
    }

    /// The column that starts a dotted name, and how many parts name it. The rest is a path into a SUPER value.
    pub fn column(&self, parts: &[&str]) -> Result<Option<(&Named, usize)>> {
        for length in (1..parts.len().min(4)).rev() {
            if let Some(range) = self.range(&parts[..length])?
                && let Some(column) = find(&range.columns, parts[length])?
            {
                return Ok(Some((column, length + 1)));
            }
        }
        let bare = parts.first().map(|name| find(&self.columns, name)).transpose()?.flatten();
        Ok(bare
            .filter(|column| parts.len() == 1 || column.value.ty == SqlType::Super)
            .map(|column| (column, 1)))
    }
}

/// One query block, while its expressions are bound.
#[derive(Default)]
pub struct Frame {
    pub input: Input,
    /// The aliases of the select list so far.
    pub aliases: Vec<Named>,
    /// With a GROUP BY, an alias must stay an expression of the columns that are grouped.
    pub grouped: bool,
    pub aggregates: AggregateUse,
    /// In CONNECT BY, the parent row's value for each column of the input.
    pub parent: Vec<Expr>,
    /// The columns that `(+)` marks.
    pub marked: Vec<Expr>,
}

impl Frame {
    /// Keeps a chain of aliases from doubling at each link, where they cannot become columns of the input.
    pub fn sharing_aliases(&self, item: Typed) -> Result<Typed> {
        if node_count(&item.expr) <= MAX_OPEN_ITEM_NODES {
            return Ok(item);
        }
        let aliases = self.aliases.iter().map(|alias| &alias.value.expr);
        let aliases = aliases.filter(|alias| alias.as_literal().is_none()).collect_vec();
        let (mut repeated, mut reads_columns) = (0, false);
        item.expr.apply(|node| {
            let is_alias = aliases.contains(&node);
            repeated += if is_alias { node_count(node) } else { 0 };
            reads_columns |= !is_alias && node.try_as_col().is_some();
            let is_input = is_alias || matches!(node, Expr::AggregateFunction(_));
            Ok(if is_input { TreeNodeRecursion::Jump } else { TreeNodeRecursion::Continue })
        })?;
        // A column may be part of a key of GROUP BY, which must stay in sight.
        if repeated <= MAX_OPEN_ITEM_NODES || self.grouped && reads_columns {
            return Ok(item);
        }
        Ok(Typed::new(
            Sealer::over_aliases(self.input.plan.schema(), &aliases, item.expr)?,
            item.ty,
        ))
    }
}

/// The one of `candidates` with this name.
pub fn find<'a>(candidates: &'a [Named], name: &str) -> Result<Option<&'a Named>> {
    let matches = candidates.iter().filter(|candidate| candidate.name == name);
    matches.at_most_one().map_err(|_| ambiguous(name))
}

pub fn ambiguous(name: &str) -> EngineError {
    EngineError::rejected(
        sqlstate::AMBIGUOUS_COLUMN,
        format!("column reference \"{name}\" is ambiguous"),
    )
}

pub fn undefined_column(name: &str) -> EngineError {
    EngineError::rejected(sqlstate::UNDEFINED_COLUMN, format!("column \"{name}\" does not exist"))
}

pub fn undefined_range(path: &[&str]) -> EngineError {
    let message = format!("missing FROM-clause entry for table \"{}\"", path.join("."));
    EngineError::rejected(sqlstate::UNDEFINED_TABLE, message)
}

/// Refuses an expression that inlining has made too large to plan.
pub fn check_size(value: Typed) -> Result<Typed> {
    if node_count(&value.expr) > MAX_INLINED_NODES {
        return Err(EngineError::not_modelled(format!(
            "aliases or SQL functions that expand to over {MAX_INLINED_NODES} operations"
        )));
    }
    Ok(value)
}

impl Binder<'_> {
    pub fn reference(&mut self, idents: &[Ident]) -> Result<Typed> {
        let parts: Vec<&str> = idents.iter().map(|ident| ident.value.as_str()).collect();
        // After a dot, a reserved word is a name like any other.
        idents.iter().take(1).try_for_each(|ident| crate::syntax::name(ident).map(drop))?;
        if let Some(value) = self.variable(&parts) {
            return Ok(value);
        }
        let (value, length) = self.column(&parts)?;
        parts[length..]
            .iter()
            .try_fold(value, |value, name| crate::functions::navigate(value, Typed::quoted(*name)))
    }

    pub fn variable(&self, name: &[&str]) -> Option<Typed> {
        self.context.variables.filter(|_| self.lexical.definition_depth == 0)?.value(name)
    }

    fn column(&mut self, parts: &[&str]) -> Result<(Typed, usize)> {
        if let Some((column, length)) = self.frame().input.column(parts)? {
            return Ok((column.value.clone(), length));
        }
        let outer = self.outer_column(parts);
        let alias = match (&outer, parts) {
            (Ok(None), [name, path @ ..]) => {
                self.alias(name)?.filter(|alias| path.is_empty() || alias.ty == SqlType::Super)
            }
            _ => None,
        };
        outer?.or(alias.map(|alias| (alias, 1))).ok_or_else(|| self.not_found(parts))
    }

    fn outer_column(&self, parts: &[&str]) -> Result<Option<(Typed, usize)>> {
        let mut frames = self.lexical.frames.iter().rev();
        // A table of this block hides an outer one of the same name.
        let hidden = frames.next().zip(parts.split_last()).is_some_and(|(frame, (_, path))| {
            !path.is_empty() && matches!(frame.input.range(path), Ok(Some(_)))
        });
        for (skipped, frame) in frames.enumerate().filter(|_| !hidden) {
            let Some((column, length)) = frame.input.column(parts)? else { continue };
            if skipped > 0 {
                return Err(super::subquery::unsupported_pattern("it skips a query block"));
            }
            let outer = column.value.expr.clone().transform_up(|node| match node {
                Expr::Column(column) => {
                    let field = frame.input.plan.schema().field_from_column(&column)?.clone();
                    Ok(Transformed::yes(Expr::OuterReferenceColumn(field, column)))
                }
                other => Ok(Transformed::no(other)),
            })?;
            return Ok(Some((Typed::new(outer.data, column.value.ty), length)));
        }
        Ok(None)
    }

    /// Redshift inlines an alias. A large one becomes a column of the input instead, or a chain would double at each link.
    fn alias(&mut self, name: &str) -> Result<Option<Typed>> {
        let Some(frame) = self.lexical.frames.last_mut() else { return Ok(None) };
        let Some(value) = find(&frame.aliases, name)?.map(|alias| alias.value.clone()) else {
            return Ok(None);
        };
        if node_count(&value.expr) <= MAX_REPEATED_NODES {
            return Ok(Some(value));
        }
        let expr = &value.expr;
        if frame.grouped
            || has_aggregate(expr)
            || has_window(expr)
            || super::decorrelate::has_subquery(expr)
        {
            return check_size(value).map(Some);
        }
        let input = std::mem::take(&mut frame.input.plan);

        let sealed = Typed::new(Sealer::new(input.schema()).seal(value.expr)?, value.ty);
        let (plan, mut added) = extend(input, [pinned(sealed)], &self.fresh)?;
        let column = Typed::new(added.remove(0), value.ty);
        // One of DataFusion's rules writes even pinned values out again, down to the next filter.
        let barrier = pinned(column.clone());
        frame.input.plan = filter(plan, vec![barrier.clone().is_null().or(barrier.is_not_null())])?;
        for alias in frame.aliases.iter_mut().filter(|alias| alias.name == name) {
            alias.value = column.clone();
        }
        Ok(Some(column))
    }

    fn not_found(&self, parts: &[&str]) -> EngineError {
        let is_range = |path| {
            self.lexical.frames.iter().any(|frame| matches!(frame.input.range(path), Ok(Some(_))))
                || self.context.variables.is_some_and(|variables| variables.is_declared(path))
        };
        match parts.split_last() {
            Some((_, path)) if !path.is_empty() && !is_range(path) => undefined_range(path),
            _ => undefined_column(&parts.join(".")),
        }
    }
}
