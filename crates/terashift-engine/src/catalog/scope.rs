//! A statement's view of the catalog: what each name means.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::catalog::TableProvider;
use datafusion::datasource::empty::EmptyTable;

use super::{Binding, Catalog, Definition, Procedure, QualifiedName, Relation, SqlFunction, View};
use crate::error::{EngineError, Result, sqlstate};

/// Names come as their parts, with case already folded.
#[derive(Clone, Debug)]
pub struct Scope {
    pub catalog: Catalog,
    database: Arc<str>,
    temp_schema: Arc<str>,
    search_path: Arc<[String]>,
    /// The view whose query is being read.
    view: Option<Arc<View>>,
    usage: Arc<Mutex<Usage>>,
}

/// What a statement has looked up.
#[derive(Debug, Default)]
pub struct Usage {
    /// The relations that it names itself, by their names as written.
    pub named: BTreeMap<Vec<String>, Binding>,
    pub functions: Vec<QualifiedName>,
    /// Every table that it reads, through views too.
    pub tables: Vec<QualifiedName>,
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
        database: Arc<str>,
        temp_schema: Arc<str>,
        search_path: Arc<[String]>,
    ) -> Self {
        Self { catalog, database, temp_schema, search_path, view: None, usage: Arc::default() }
    }

    pub fn source(&self, name: &[String]) -> Result<Source> {
        let relation = self.relation(name)?;
        if let Definition::View(view) = &relation.definition {
            let scope = Self {
                search_path: view.search_path.clone(),
                view: Some(view.clone()),
                ..self.clone()
            };
            return Ok(Source::View { view: view.clone(), relation, scope });
        }
        let fields = relation.columns.iter().map(|column| column.ty.to_field(&column.name, true));
        let schema = datafusion::arrow::datatypes::Schema::new(fields.collect::<Vec<_>>());
        let provider = Arc::new(EmptyTable::new(Arc::new(schema)));
        Ok(Source::Table(TableSource { name: relation.name.clone(), provider, system: false }))
    }

    /// The table or view of this name; a temporary one hides the others.
    pub fn relation(&self, name: &[String]) -> Result<Arc<Relation>> {
        let found = self
            .candidates(name, true)?
            .iter()
            .find_map(|name| self.catalog.relation(name))
            .cloned();
        found.ok_or_else(|| {
            EngineError::rejected(
                sqlstate::UNDEFINED_TABLE,
                format!("relation \"{}\" does not exist", name.join(".")),
            )
        })
    }

    /// Every overload, in search path order. Empty if there is none.
    pub fn functions(&self, name: &[String]) -> Result<Vec<Arc<SqlFunction>>> {
        let names = self.candidates(name, false)?;
        let found: Vec<_> =
            names.iter().flat_map(|name| self.catalog.functions(name)).cloned().collect();
        if self.view.is_none() {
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

    fn candidates(&self, name: &[String], temporary_too: bool) -> Result<Vec<QualifiedName>> {
        match name {
            [name] => {
                let temporary = temporary_too.then_some(&*self.temp_schema);
                let schemas =
                    temporary.into_iter().chain(self.search_path.iter().map(String::as_str));
                Ok(schemas.map(|schema| QualifiedName::new(schema, name)).collect())
            }
            [schema, name] => Ok(vec![QualifiedName::new(schema, name)]),
            [database, rest @ ..] if **database == *self.database => {
                self.candidates(rest, temporary_too)
            }
            _ => Err(EngineError::unsupported(format!(
                "\"{}\" is in another database",
                name.join(".")
            ))),
        }
    }
}
