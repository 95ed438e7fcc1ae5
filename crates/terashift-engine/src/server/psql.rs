//! The queries behind psql's `\d`, `\dt`, `\dv` and `\dn`.
//!
//! They use parts of PostgreSQL's catalog that Redshift lacks, so each is known by how it starts, and
//! answered from the engine's catalog item by item. Other queries go to the engine.

use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use itertools::Itertools;
use regex::Regex;

use crate::catalog::{Column, Relation, Scope};
use crate::error::{EngineError, Result, sqlstate};
use crate::syntax::{self, Tokens};
use crate::{ResultColumn, ResultSet, Session, SqlType};

#[derive(Clone, Copy)]
enum Subject {
    Schemas,
    Relations,
    Columns,
    /// Inheritance, which Redshift does not have.
    Nothing,
}

const STARTS: &[(&str, Subject)] = &[
    ("SELECT n.nspname AS \"Name\",\n  pg_catalog.pg_get_userbyid(n.nspowner)", Subject::Schemas),
    (
        "SELECT n.nspname as \"Schema\",\n  c.relname as \"Name\",\n  CASE c.relkind",
        Subject::Relations,
    ),
    ("SELECT c.oid,\n  n.nspname,\n  c.relname\nFROM pg_catalog.pg_class c\n", Subject::Relations),
    ("SELECT c.relchecks, c.relkind, c.relhasindex, c.relhasrules,", Subject::Relations),
    ("SELECT relchecks, relkind, relhasindex, relhasrules,", Subject::Relations),
    ("SELECT pg_catalog.pg_get_viewdef('", Subject::Relations),
    ("SELECT a.attname,\n  pg_catalog.format_type(a.atttypid, a.atttypmod)", Subject::Columns),
    ("SELECT c.oid::pg_catalog.regclass", Subject::Nothing),
];

/// What one row is about.
#[derive(Clone, Copy)]
struct Entry<'a> {
    scope: &'a Scope,
    schema: &'a str,
    relation: Option<&'a Relation>,
    column: Option<&'a Column>,
}

type Cell = fn(Entry) -> Option<String>;

/// An item's value, by a word in it. The first match counts, and with none it is NULL.
const CELLS: &[(&str, Cell)] = &[
    ("format_type", |at| Some(at.column?.ty.to_string())),
    ("pg_get_expr", |at| Some(at.column?.default.as_ref()?.to_string())),
    ("collname", |at| at.column?.ty.is_case_insensitive().then(|| "case_insensitive".into())),
    ("attnotnull", |at| Some(if at.column?.not_null { "t" } else { "f" }.into())),
    ("attname", |at| Some(at.column?.name.clone())),
    ("attstorage", |_| Some("p".into())),
    ("col_description", |at| at.column?.comment.clone()),
    ("obj_description", |at| at.relation?.comment.clone()),
    ("pg_get_viewdef", |at| Some(at.relation?.view()?.query.to_string())),
    ("pg_get_userbyid", |at| Some(at.scope.options.user.clone())),
    ("sequence", |at| Some(at.relation?.kind().to_string())),
    ("relkind", |at| Some(at.relation?.kind().letter().into())),
    ("nspname", |at| Some(at.schema.into())),
    ("relname", |at| Some(at.relation?.name.name.clone())),
    ("pg_size_pretty", |at| Some(format!("{} bytes", at.relation?.table()?.rows.bytes()))),
    ("oid", |at| Some(at.relation?.id.0.to_string())),
];

/// `None` unless `sql` is one of psql's.
pub fn answer(session: &Session, sql: &str) -> Result<Option<ResultSet>> {
    let Some(&(_, subject)) = STARTS.iter().find(|(start, _)| sql.starts_with(start)) else {
        return Ok(None);
    };
    if matches!(subject, Subject::Nothing) && !sql.contains("pg_catalog.pg_inherits") {
        return Ok(None);
    }
    session.refuse_in_failed_block()?;
    let tokens = syntax::tokens_with_case(sql, true)?;
    let items = Tokens(&tokens[1..]).list(",", |rest| Ok(rest.until(&[",", "from"]).0))?;
    let (scope, filter) = (session.next_scope(), Filter::of(&tokens)?);

    let schemas = scope.schemas().filter(|name| Filter::admits(&filter.schema, name)).collect_vec();
    let schemas = schemas.into_iter().map(|schema| Entry {
        scope: &scope,
        schema,
        relation: None,
        column: None,
    });
    let relations = schemas.clone().flat_map(|at| {
        let own = scope.catalog.relations_in(at.schema).filter(|own| filter.keeps(own, &scope));
        own.map(move |relation| Entry { relation: Some(relation), ..at })
    });
    let columns;
    let entries = match subject {
        Subject::Schemas => schemas.filter(|at| scope.catalog.has_schema(at.schema)).collect(),
        Subject::Relations => relations.collect(),
        Subject::Columns => {
            let Some(at) = { relations }.next() else { return Ok(None) };
            columns = at.relation.map_or_else(Vec::new, |own| columns_of(own, session));
            columns.iter().map(|column| Entry { column: Some(column), ..at }).collect()
        }
        Subject::Nothing => Vec::new(),
    };

    let cell = |item: &&[TokenWithSpan]| {
        let has = |word| item.iter().any(|own| text_of(own) == Some(word));
        CELLS.iter().find(|(word, _)| has(*word)).map(|(_, cell)| *cell)
    };
    let cells = items.iter().map(cell).collect_vec();
    let column = |item: &&[TokenWithSpan]| ResultColumn {
        name: item.last().and_then(text_of).unwrap_or("?column?").to_owned(),
        ty: SqlType::TEXT,
    };
    let row = |at: Entry| cells.iter().map(|cell| cell.and_then(|cell| cell(at))).collect();
    Ok(Some(ResultSet {
        columns: items.iter().map(column).collect(),
        rows: entries.into_iter().map(row).collect(),
    }))
}

/// A late-binding view has columns only once it is read.
fn columns_of(relation: &Relation, session: &Session) -> Vec<Column> {
    if !relation.columns.is_empty() {
        return relation.columns.clone();
    }
    let name = syntax::written_path([&relation.name.schema, &relation.name.name]);
    let read = session.checking(|session| session.execute(&format!("SELECT * FROM {name}")));
    let columns = read.ok().and_then(|outcome| outcome.result).unwrap_or_default().columns;
    columns.into_iter().zip(0..).map(|(own, id)| Column::new(id, own.name, own.ty)).collect()
}

/// The conditions that psql writes.
struct Filter<'a> {
    id: Option<&'a str>,
    kinds: Option<Vec<String>>,
    schema: Option<Regex>,
    name: Option<Regex>,
    is_visible: bool,
}

impl<'a> Filter<'a> {
    fn of(tokens: &'a [TokenWithSpan]) -> Result<Self> {
        let after = |phrase: &str| {
            let mut rests = (0..tokens.len()).map(|at| Tokens(&tokens[at..]));
            rests.find_map(|mut rest| rest.eat(phrase).then_some(rest))
        };
        let literal = |phrase: &str| {
            after(phrase)?.0.iter().find_map(|own| match &own.token {
                Token::SingleQuotedString(text) => Some(text.as_str()),
                _ => None,
            })
        };
        let pattern = |column: &str| {
            let text = literal(&format!("{column} operator"));
            let text = text.or_else(|| literal(&format!("{column} ~")));
            text.map(Regex::new).transpose().map_err(|error| {
                EngineError::rejected(sqlstate::INVALID_REGULAR_EXPRESSION, error.to_string())
            })
        };
        let by_id = ["where a . attrelid =", "where c . oid =", "where oid =", "pg_get_viewdef"];
        let kinds = after("where c . relkind in").map(|mut rest| rest.arguments(Tokens::string));
        Ok(Self {
            id: by_id.into_iter().find_map(literal),
            kinds: kinds.transpose()?,
            schema: pattern("nspname")?,
            name: pattern("relname")?,
            is_visible: after("pg_table_is_visible").is_some(),
        })
    }

    fn admits(pattern: &Option<Regex>, name: &str) -> bool {
        pattern.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    fn keeps(&self, relation: &Relation, scope: &Scope) -> bool {
        let name = &relation.name.name;
        let found = || scope.relation(std::slice::from_ref(name));
        self.id.is_none_or(|id| id.parse() == Ok(relation.id.0))
            && self
                .kinds
                .as_ref()
                .is_none_or(|all| all.iter().contains(&relation.kind().letter().to_owned()))
            && Self::admits(&self.name, name)
            && (!self.is_visible || found().is_ok_and(|found| found.id == relation.id))
    }
}

fn text_of(spanned: &TokenWithSpan) -> Option<&str> {
    match &spanned.token {
        Token::Word(word) => Some(&word.value),
        Token::SingleQuotedString(text) => Some(text),
        _ => None,
    }
}
