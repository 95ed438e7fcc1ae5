//! A statement's view of the catalog: what each name means.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::catalog::TableProvider;

use super::{
    Binding, Catalog, Definition, Procedure, QualifiedName, Relation, RelationId, SqlFunction,
    View, system,
};
use crate::Options;
use crate::error::{EngineError, Result, sqlstate};
use crate::storage::{ExternalTable, StoredTable};

/// Names come as their parts, with case already folded.
#[derive(Clone, Debug)]
pub struct Scope {
    pub catalog: Catalog,
    pub options: Arc<Options>,
    temp_schema: Arc<str>,
    search_path: Arc<[String]>,
    viewpoint: Viewpoint,
    usage: Arc<Mutex<Usage>>,
}

/// Whose text the names are in.
#[derive(Clone, Debug)]
pub enum Viewpoint {
    Statement,
    /// An UPDATE, DELETE or MERGE, which also sees the ids of this table's rows.
    Changing(RelationId),
    View(Arc<View>),
}

/// What a statement has looked up.
#[derive(Debug, Default)]
pub struct Usage {
    /// The relations that it names itself, by their names as written.
    pub named: BTreeMap<Vec<String>, Binding>,
    pub functions: Vec<QualifiedName>,
    /// Every table that it reads, through views too.
    pub tables: Vec<QualifiedName>,
    pub catalog_views: Vec<&'static str>,
}

impl Usage {
    /// For a statement that runs on the compute nodes. Redshift is reported to refuse such a mix, but its guide does
    /// not say so view by view.
    pub fn refuse_leader_catalog(&self) -> Result<()> {
        match self.catalog_views.iter().find(|&&view| view != system::TABLE_INFO) {
            Some(view) => Err(EngineError::unsupported(format!(
                "{view} is on the leader node, and Redshift may refuse it beside a user table"
            ))),
            None => Ok(()),
        }
    }
}

/// What a name in a FROM clause stands for.
pub enum Source {
    Table(TableSource),
    /// To be planned in `scope`. The columns of a bound view are in `relation`.
    View {
        relation: Arc<Relation>,
        view: Arc<View>,
        scope: Scope,
    },
}

pub struct TableSource {
    pub name: QualifiedName,
    /// Its fields carry Redshift's types.
    pub provider: Arc<dyn TableProvider>,
    /// A catalog view that lives on the leader node.
    pub system: bool,
}

impl Scope {
    pub fn new(
        catalog: Catalog,
        options: Arc<Options>,
        temp_schema: Arc<str>,
        search_path: Arc<[String]>,
    ) -> Self {
        Self {
            catalog,
            options,
            temp_schema,
            search_path,
            viewpoint: Viewpoint::Statement,
            usage: Arc::default(),
        }
    }

    pub fn seen_from(mut self, viewpoint: Viewpoint) -> Self {
        if let Viewpoint::View(view) = &viewpoint {
            self.search_path = view.search_path.clone();
        }
        Self { viewpoint, ..self }
    }

    /// The same view of the catalog, whose lookups do not count as the statement's.
    pub fn unrecorded(&self) -> Self {
        Self { usage: Arc::default(), ..self.clone() }
    }

    pub fn source(&self, name: &[String]) -> Result<Source> {
        let bound = self.view().and_then(|view| view.bindings.get(name));
        let relation = match bound {
            Some(binding) => self
                .catalog
                .relation_by_id(binding.relation)
                .cloned()
                .ok_or_else(|| undefined(name))?,
            None => match self.relation(name) {
                Ok(relation) => relation,
                Err(missing) => {
                    return system::source(self, name)?.map(Source::Table).ok_or(missing);
                }
            },
        };
        let binding = bound.cloned().unwrap_or_else(|| Binding::to(&relation));
        let shown = binding.positions(&relation);
        if self.view().is_none() {
            self.usage().named.insert(name.to_vec(), binding.clone());
        }
        match &relation.definition {
            Definition::View(view) => {
                let mut seen = Relation::clone(&relation);
                shown.for_each(|(position, name)| seen.columns[position].name = name.to_owned());
                let scope = self.clone().seen_from(Viewpoint::View(view.clone()));
                Ok(Source::View { relation: Arc::new(seen), view: view.clone(), scope })
            }
            Definition::External(external) => {
                self.usage().tables.push(relation.name.clone());
                let (external, options) = (external.clone(), self.options.clone());
                let provider =
                    Arc::new(ExternalTable { relation: relation.clone(), external, options });
                Ok(Source::Table(TableSource {
                    name: relation.name.clone(),
                    provider,
                    system: false,
                }))
            }
            Definition::Table(table) | Definition::Materialized(table, _) => {
                self.usage().tables.push(relation.name.clone());
                let is_target =
                    matches!(self.viewpoint, Viewpoint::Changing(target) if target == relation.id);
                let provider =
                    Arc::new(StoredTable::new(&relation, table.clone(), shown, is_target));
                Ok(Source::Table(TableSource {
                    name: relation.name.clone(),
                    provider,
                    system: false,
                }))
            }
        }
    }

    /// The schema where a new object without one goes.
    pub fn current_schema(&self) -> Option<&str> {
        self.searched().next()
    }

    /// The schemas that hold what this session may see.
    pub fn schemas(&self) -> impl Iterator<Item = &str> {
        self.catalog.schemas().chain([&*self.temp_schema])
    }

    /// The schemas that come before the search path: the temporary one once it is used, and the catalog.
    pub fn implicitly_searched(&self) -> Vec<&str> {
        let is_used = self.catalog.relations_in(&self.temp_schema).next().is_some();
        is_used.then_some(&*self.temp_schema).into_iter().chain([system::CATALOG]).collect()
    }

    /// The schemas of the search path that exist.
    pub fn searched(&self) -> impl Iterator<Item = &str> {
        self.search_path.iter().map(String::as_str).filter(|schema| self.catalog.has_schema(schema))
    }

    pub fn searches(&self, schema: &str) -> bool {
        *self.temp_schema == *schema || self.search_path.iter().any(|searched| searched == schema)
    }

    fn view(&self) -> Option<&View> {
        match &self.viewpoint {
            Viewpoint::View(view) => Some(view),
            Viewpoint::Statement | Viewpoint::Changing(_) => None,
        }
    }

    /// The table or view of this name; a temporary one hides the others.
    pub fn relation(&self, name: &[String]) -> Result<Arc<Relation>> {
        let found = self
            .candidates(name, true)?
            .iter()
            .find_map(|name| self.catalog.relation(name))
            .cloned();
        if let (None, [.., schema, _]) = (&found, name) {
            self.expect_schema(schema)?;
        }
        found.ok_or_else(|| undefined(name))
    }

    pub fn expect_schema(&self, schema: &str) -> Result<()> {
        let exists =
            self.catalog.has_schema(schema) || system::is_schema(schema) || schema == "pg_temp";
        if exists { Ok(()) } else { Err(undefined_schema(schema)) }
    }

    /// Every overload, in search path order. Empty if there is none.
    pub fn functions(&self, name: &[String]) -> Result<Vec<Arc<SqlFunction>>> {
        let names = self.candidates(name, false)?;
        let found: Vec<_> =
            names.iter().flat_map(|name| self.catalog.functions(name)).cloned().collect();
        if self.view().is_none() {
            self.usage().functions.extend(found.first().map(|function| function.name.clone()));
        }
        Ok(found)
    }

    /// Every overload, in search path order. Empty if there is none.
    pub fn procedures(&self, name: &[String]) -> Result<Vec<Arc<Procedure>>> {
        Ok(self
            .candidates(name, false)?
            .iter()
            .flat_map(|name| self.catalog.procedures(name))
            .cloned()
            .collect())
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a name may stand for, in the order of search.
    pub fn candidates(&self, name: &[String], temporary_too: bool) -> Result<Vec<QualifiedName>> {
        match name {
            [name] => {
                let temporary = temporary_too.then_some(&*self.temp_schema);
                let schemas =
                    temporary.into_iter().chain(self.search_path.iter().map(String::as_str));
                Ok(schemas.map(|schema| QualifiedName::new(schema, name)).collect())
            }
            [schema, name] if schema == "pg_temp" => {
                Ok(vec![QualifiedName::new(&*self.temp_schema, name)])
            }
            [schema, name] => Ok(vec![QualifiedName::new(schema, name)]),
            [database, rest @ ..] if *database == self.options.database => {
                self.candidates(rest, temporary_too)
            }
            _ => Err(EngineError::unsupported(format!(
                "\"{}\" is in another database",
                name.join(".")
            ))),
        }
    }
}

fn undefined(name: &[String]) -> EngineError {
    EngineError::rejected(
        sqlstate::UNDEFINED_TABLE,
        format!("relation \"{}\" does not exist", name.join(".")),
    )
}

pub fn undefined_schema(schema: &str) -> EngineError {
    EngineError::rejected(
        sqlstate::INVALID_SCHEMA_NAME,
        format!("schema \"{schema}\" does not exist"),
    )
}
