//! Statements on views, indexes and statistics, and those that drop, rename or describe any object.

use terashift_ir::{
    Children, CommentOn, CreateIndex, CreateView, Cte, DropIndex, DropObject, Expr, ExprKind,
    Index, Name, ObjectKind, ObjectName, Query, RelationRef, Rename, Select, SelectItem,
    Statistics, ViewKind, VisitorMut,
};

use super::literal::text;
use super::name::{listed_names, named_relation, object_name, path_names, relation};
use super::operator::expr;
use super::query::inner_query;
use super::table::{index, table};
use super::{Node, Result, Rule};

pub(super) fn create_view(node: Node) -> Result<CreateView> {
    let (name, column_names) = (named_relation(node)?, listed_names(node)?);
    let mut query = inner_query(node)?;
    if node.has("recursive") {
        query = over_recursive_cte(&name, &column_names, query);
    }
    let kind = ViewKind::Teradata { checked: node.has("check") };
    Ok(CreateView { name, replace: node.has("replace"), column_names, query: query.into(), kind })
}

fn over_recursive_cte(view: &RelationRef, column_names: &[Name], mut query: Query) -> Query {
    struct OwnName<'a>(&'a ObjectName);
    impl VisitorMut for OwnName<'_> {
        fn relation(&mut self, relation: &mut RelationRef) {
            if relation.name == *self.0 {
                relation.name.database = None;
            }
        }
    }
    query.walk_children_mut(&mut OwnName(&view.name));
    let name = view.name.name.clone();
    let from = vec![RelationRef::new(ObjectName::bare(name.clone()), query.span).into()];
    let items = vec![SelectItem::new(ExprKind::Star(None).into(), None)];
    let with = vec![Cte { name, column_names: column_names.to_vec(), recursive: false, query }];
    Query { with, ..Select { items, from, ..Select::default() }.into() }
}

pub(super) fn create_join_index(node: Node) -> Result<CreateView> {
    let (table, mut query) = (table(node)?, inner_query(node)?);
    // `SELECT (a, b), (c)` only tells Teradata which columns repeat.
    for select in query.body.selects_mut() {
        let members = |item: SelectItem| match item.expr.kind {
            ExprKind::Row(members) => {
                members.into_iter().map(|expr| SelectItem::new(expr, None)).collect()
            }
            _ => vec![item],
        };
        select.items = std::mem::take(&mut select.items).into_iter().flat_map(members).collect();
    }
    let kind = ViewKind::JoinIndex {
        primary_index: table.primary_index,
        partitioning: table.partitioning,
    };
    Ok(CreateView {
        name: named_relation(node)?,
        replace: false,
        column_names: Vec::new(),
        query: query.into(),
        kind,
    })
}

pub(super) fn create_index(mut node: Node) -> Result<CreateIndex> {
    let hash_index = node.rule() == Rule::create_hash_index;
    let indexes = if hash_index {
        let name = Some(object_name(node.child()?)?.name);
        vec![Index { name, ..index(node)? }]
    } else {
        node.each(Rule::index, index)?
    };
    Ok(CreateIndex { table: named_relation(node)?, indexes, hash_index })
}

pub(super) fn drop_index(mut node: Node) -> Result<DropIndex> {
    let dropped = node.child()?;
    let index = match dropped.rule() {
        Rule::index => index(dropped)?,
        _ => Index {
            name: Some(object_name(dropped)?.name),
            span: dropped.span(),
            ..Index::default()
        },
    };
    Ok(DropIndex { table: named_relation(node)?, index })
}

pub(super) fn object_kind(node: Node) -> ObjectKind {
    match node.words().last().unwrap_or_default() {
        "index" if node.has("hash") => ObjectKind::HashIndex,
        "index" => ObjectKind::JoinIndex,
        "function" => ObjectKind::Function,
        "server" => ObjectKind::ForeignServer,
        "role" => ObjectKind::Role,
        "view" => ObjectKind::View,
        "database" => ObjectKind::Database,
        "user" => ObjectKind::User,
        "profile" => ObjectKind::Profile,
        "macro" => ObjectKind::Macro,
        "procedure" => ObjectKind::Procedure,
        "trigger" => ObjectKind::Trigger,
        "type" => ObjectKind::Type,
        "authorization" => ObjectKind::Authorization,
        _ => ObjectKind::Table,
    }
}

pub(super) fn drop_object(mut node: Node) -> Result<DropObject> {
    let kind = node.child()?;
    Ok(DropObject {
        kind: object_kind(kind),
        name: named_relation(node)?,
        if_exists: node.has("if"),
        instance_only: kind.has("temporary"),
        cascade: false,
    })
}

pub(super) fn rename_object(mut node: Node) -> Result<Rename> {
    let (kind, from) = (object_kind(node.child()?), relation(node.child()?)?);
    Ok(Rename { kind, from, to: named_relation(node)? })
}

pub(super) fn comment_on(node: Node) -> Result<CommentOn> {
    let path = node.get(Rule::path)?;
    let mut names = path_names(&mut { path })?;
    let column = if node.has("column") || names.len() == 3 { names.pop() } else { None };
    let (Some(name), database, None) = (names.pop(), names.pop(), names.pop()) else {
        return Err(path.error("Expected an object's name, or a table's and then a column's."));
    };
    Ok(CommentOn {
        kind: node.find(Rule::object_kind).map(object_kind),
        object: RelationRef::new(ObjectName { database, name }, path.span()),
        column,
        text: node.optional(Rule::text, text)?,
    })
}

pub(super) fn statistics(node: Node) -> Result<Statistics> {
    let mut column_groups = node.each(Rule::statistics_target, statistics_target)?;
    column_groups.retain(|columns| !columns.is_empty());
    Ok(Statistics { table: named_relation(node)?, column_groups, drop: node.has("drop") })
}

/// The columns that are named, in an expression or not. PARTITION is not the table's own.
fn statistics_target(node: Node) -> Result<Vec<Name>> {
    let mut columns = node.optional(Rule::index, listed_names)?.unwrap_or_default();
    if let Some(target) = node.optional(Rule::value, expr)? {
        target.any(|part: &Expr| {
            columns.extend(part.as_column().map(|column| column.name.clone()));
            false
        });
    }
    columns.retain(|column| !column.is("PARTITION"));
    Ok(columns)
}
