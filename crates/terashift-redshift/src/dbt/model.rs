//! One model's file.

use std::collections::{BTreeMap, BTreeSet};

use terashift_ir::{
    CaseRule, Children, Expr, ExprKind, Finding, GrantTarget, Grantee, Name, ObjectName, Query,
    QueryBody, RelationRef, Select, SelectItem, Span, TableKind, TableRef, Text, VisitorMut, Walk,
    format_text,
};

use super::{Column, Index, Load, Materialization, Model, Table, folded, jinja, schema_of};
use crate::printer::Printer;
use crate::{commented, print_name, print_query, string_literal};

/// Stands on both sides of a call's number while a query is printed. No source file can hold it.
const MARK: char = '\0';

impl Model {
    pub(super) fn print(&self, index: &Index) -> Result<String, Finding> {
        let mut query = self.named_query();
        let mut marker = Marker { own: &self.name, index, calls: Vec::new(), tables: Vec::new() };
        query.walk_mut(&mut marker);
        query.walk_mut(&mut Unqualifier(&marker.tables));
        let mut sql = filled(&print_query(&query)?, &marker.calls);
        if let Materialization::Table(table) = &self.materialization
            && table.is_set
            && table.load == Load::Append
        {
            let names: Vec<_> = table.columns.iter().map(|own| print_name(&own.name)).collect();
            sql += &format!(
                "\n{{% if is_incremental() %}}\nEXCEPT\nSELECT {}\nFROM {{{{ this }}}}\n{{% endif %}}",
                names.join(", ")
            );
        }
        let origin =
            jinja::text(&commented(&format!("Converted by terashift from {}", self.origin)));
        Ok(format!(
            "{origin}{{{{ config(\n    {}\n) }}}}\n\n{sql}\n",
            self.settings()?.join(",\n    ")
        ))
    }

    /// dbt takes a model's column names and types from its query alone.
    fn named_query(&self) -> Query {
        if self.column_names.is_empty() {
            return self.query.clone();
        }
        let (distinct, items) = match &self.materialization {
            Materialization::View { .. } => {
                let column = |name: &Name| SelectItem::new(Expr::column(None, name.clone()), None);
                (false, self.column_names.iter().map(column).collect())
            }
            Materialization::Table(table) => {
                let items = table.columns.iter().map(|column| self.stored(column));
                (table.is_set && !matches!(table.load, Load::Merge { .. }), items.collect())
            }
        };
        let mut inner = self.query.clone();
        for select in inner.body.selects_mut() {
            let items = select.items.iter_mut().zip(&self.column_names);
            items.for_each(|(item, name)| self.type_literal(&mut item.expr, name));
        }
        // Redshift allows WITH RECURSIVE only at the top.
        let with = std::mem::take(&mut inner.with);
        let from = TableRef {
            column_aliases: self.column_names.clone(),
            ..TableRef::derived(inner, Name::new("converted"))
        };
        let select = Select { distinct, items, from: vec![from], ..Select::default() };
        Query { with, body: QueryBody::Select(Box::new(select)), ..Query::default() }
    }

    /// A bare string or NULL leaves a derived table with a type that Redshift may refuse to cast.
    fn type_literal(&self, value: &mut Expr, column: &Name) {
        let cast = match (value.as_string(), &self.materialization) {
            (Some(text), _) => {
                format_text!("CAST({} AS VARCHAR({}))", string_literal(text), text.len().max(1))
            }
            (None, Materialization::Table(table)) if value.is_null_literal() => {
                let Some(own) = table.columns.iter().find(|own| own.name == *column) else {
                    return;
                };
                format_text!("CAST(NULL AS {})", own.ty)
            }
            _ => return,
        };
        *value = Expr::column(None, verbatim(cast));
    }

    fn stored(&self, column: &Column) -> SelectItem {
        let value = match &column.default {
            _ if self.column_names.contains(&column.name) => print_name(&column.name),
            default => default.as_deref().unwrap_or("NULL").to_owned(),
        };
        let cast = format_text!("CAST({value} AS {})", column.ty);
        let sql = match column.collation {
            None => cast,
            Some(CaseRule::Specific) => format_text!("COLLATE({cast}, 'case_sensitive')"),
            Some(CaseRule::Blind) => format_text!("COLLATE({cast}, 'case_insensitive')"),
        };
        SelectItem::new(Expr::column(None, verbatim(sql)), Some(column.name.clone()))
    }

    fn settings(&self) -> Result<Vec<String>, Finding> {
        let mut settings = match &self.materialization {
            Materialization::View { binds_late } => {
                vec!["materialized='view'".to_owned(), format!("bind={}", !binds_late)]
            }
            Materialization::Table(table) => table.settings(),
        };
        settings.push(format!("schema={}", jinja::string(&schema_of(&self.name))));
        settings.push(format!("alias={}", jinja::string(&folded(&self.name.name))));
        settings.extend(self.grant_settings()?);
        Ok(settings)
    }

    /// dbt's `grants` knows users and whole relations, so any other right is given by a hook.
    fn grant_settings(&self) -> Result<Vec<String>, Finding> {
        let is_plain = self.grants.iter().all(|grant| {
            !grant.revoke
                && !grant.delegable
                && grant
                    .privileges
                    .iter()
                    .all(|own| own.columns.is_empty() && !own.name.text.starts_with("ALL"))
                && grant
                    .grantees
                    .iter()
                    .all(|own| matches!(own, Grantee::User(name) if jinja::can_name(name)))
        });
        if self.grants.is_empty() {
            return Ok(Vec::new());
        }
        if is_plain {
            let mut users = BTreeMap::<_, BTreeSet<_>>::new();
            for grant in &self.grants {
                let names = grant.grantees.iter().filter_map(|grantee| match grantee {
                    Grantee::User(name) => Some(print_name(name).to_ascii_lowercase()),
                    _ => None,
                });
                for privilege in &grant.privileges {
                    users.entry(folded(&privilege.name)).or_default().extend(names.clone());
                }
            }
            let entries = users.iter().map(|(privilege, users)| {
                format!("{}: {}", jinja::string(privilege), jinja::list(users))
            });
            return Ok(vec![format!("grants={{{}}}", entries.collect::<Vec<_>>().join(", "))]);
        }
        let hooks = self.grants.iter().map(|grant| {
            let mut grant = grant.clone();
            grant.on = GrantTarget::Object {
                kind: None,
                name: RelationRef::new(mark(0, "this"), Span::NONE),
            };
            let sql = Printer::render(&[], |printer| printer.grant(&grant, Span::NONE))?;
            Ok(filled(&sql, &["this".to_owned()]))
        });
        let hooks: Vec<_> = hooks.collect::<Result<_, Finding>>()?;
        Ok(vec![format!("post_hook={}", jinja::list(hooks))])
    }
}

impl Table {
    fn settings(&self) -> Vec<String> {
        let mut settings = match &self.load {
            Load::Replace => vec!["materialized='table'".to_owned()],
            Load::Append => incremental("append"),
            Load::Merge { key, updated } => {
                let mut settings = incremental("merge");
                settings.push(format!("unique_key={}", jinja::list(key.iter().map(print_name))));
                let updated = jinja::list(updated.iter().map(print_name));
                settings.push(format!("merge_update_columns={updated}"));
                settings
            }
        };
        let column = |name: &Text| print_name(&Name::new(name.clone()));
        let is_style = ["auto", "even", "all"].contains(&self.dist.as_str());
        let dist = if is_style { self.dist.to_string() } else { column(&self.dist) };
        settings.push(format!("dist={}", jinja::string(&dist)));
        if !self.sort.is_empty() {
            settings.push(format!("sort={}", jinja::list(self.sort.iter().map(column))));
            let kind = if self.is_interleaved { "interleaved" } else { "compound" };
            settings.push(format!("sort_type='{kind}'"));
        }
        settings.push(format!("backup={}", self.has_backup));
        settings
    }
}

/// The query gives only new rows, so a full refresh would lose the rest.
fn incremental(strategy: &str) -> Vec<String> {
    let strategy = format!("incremental_strategy='{strategy}'");
    vec!["materialized='incremental'".to_owned(), strategy, "full_refresh=false".to_owned()]
}

fn verbatim(text: Text) -> Name {
    Name { text, quoted: false, templated: true }
}

/// About as wide as its call will be, so that lines break in the same places.
fn mark(number: usize, call: &str) -> ObjectName {
    ObjectName::bare(verbatim(format_text!("{MARK}{number:0width$}{MARK}", width = call.len() + 4)))
}

/// The template for printed SQL, with each mark's call in its place.
fn filled(sql: &str, calls: &[String]) -> String {
    let piece = |(at, piece): (usize, &str)| {
        let call = piece.parse().ok().filter(|_| at % 2 == 1).and_then(|own: usize| calls.get(own));
        call.map_or_else(|| jinja::text(piece), |call| format!("{{{{ {call} }}}}"))
    };
    sql.split(MARK).enumerate().map(piece).collect()
}

/// Puts a mark in place of each relation that the project has.
struct Marker<'a> {
    own: &'a ObjectName,
    index: &'a Index<'a>,
    calls: Vec<String>,
    tables: Vec<ObjectName>,
}

impl VisitorMut for Marker<'_> {
    fn table(&mut self, table: &mut TableRef) {
        let TableKind::Named(RelationRef { name, .. }) = &mut table.kind else {
            return table.walk_children_mut(self);
        };
        let call = if name == self.own { Some("this".to_owned()) } else { self.index.call(name) };
        if let Some(call) = call {
            self.tables.push(std::mem::replace(name, mark(self.calls.len(), &call)));
            self.calls.push(call);
        }
    }
}

/// A model's schema depends on dbt's target, so a column names its table without one where it can.
struct Unqualifier<'a>(&'a [ObjectName]);

impl VisitorMut for Unqualifier<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let table = match &mut expr.kind {
            ExprKind::Column(column) => column.table.as_mut(),
            ExprKind::Star(table) => table.as_deref_mut(),
            _ => return expr.walk_children_mut(self),
        };
        if let Some(table) = table.filter(|table| table.database.is_some())
            && self.0.iter().all(|other| other.name != table.name || other == table)
        {
            table.database = None;
        }
    }
}
