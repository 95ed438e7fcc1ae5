//! Prints a dbt-redshift project.

mod jinja;
mod model;
mod properties;

use rustc_hash::{FxHashMap, FxHashSet};
use terashift_ir::{CaseRule, Finding, Grant, Name, ObjectName, Query, Text};

pub use self::jinja::can_name;

/// Every name is as Redshift has it.
#[derive(Debug, Default)]
pub struct Project {
    pub models: Vec<Model>,
    /// What the models read, and dbt does not build.
    pub sources: Vec<Source>,
}

#[derive(Debug)]
pub struct Model {
    pub name: ObjectName,
    /// The Teradata file and line.
    pub origin: String,
    pub query: Query,
    /// The names of the query's columns, unless it gives them itself.
    pub column_names: Vec<Name>,
    pub materialization: Materialization,
    pub grants: Vec<Grant>,
}

#[derive(Debug)]
pub enum Materialization {
    View { binds_late: bool },
    Table(Box<Table>),
}

#[derive(Debug)]
pub struct Table {
    pub load: Load,
    pub columns: Vec<Column>,
    /// A column, or `auto`, `even` or `all`.
    pub dist: Text,
    pub sort: Vec<Text>,
    pub is_interleaved: bool,
    pub has_backup: bool,
    /// It is a SET table, whose load drops duplicate rows.
    pub is_set: bool,
    pub keys: Keys,
}

#[derive(Debug, PartialEq)]
pub enum Load {
    Replace,
    Append,
    Merge { key: Vec<Name>, updated: Vec<Name> },
}

#[derive(Debug)]
pub struct Column {
    pub name: Name,
    pub ty: Text,
    pub collation: Option<CaseRule>,
    /// What it gets if the query has no value for it, in Redshift SQL.
    pub default: Option<String>,
}

#[derive(Debug)]
pub struct Source {
    pub name: ObjectName,
    pub keys: Keys,
    /// Why it is no model, if it is a view or is loaded by a query.
    pub reason: Option<&'static str>,
}

/// What Teradata enforces, and dbt is to test.
#[derive(Debug, Default)]
pub struct Keys {
    pub not_null: Vec<Name>,
    pub unique: Vec<Vec<Name>>,
    /// Each column with its parent table and column.
    pub references: Vec<(Name, ObjectName, Name)>,
}

/// What dbt calls each model and source.
struct Index<'a> {
    models: FxHashMap<&'a ObjectName, String>,
    sources: FxHashSet<&'a ObjectName>,
}

impl Project {
    /// Each file's path in the project, and its text.
    pub fn print(&self) -> Result<Vec<(String, String)>, Finding> {
        let index = Index::of(self);
        let fixed = [
            ("dbt_project.yml", include_str!("dbt_project.yml")),
            ("profiles.yml", include_str!("profiles.yml")),
            ("macros/terashift.sql", include_str!("macros.sql")),
        ];
        let mut files: Vec<_> = fixed.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
        files.push(("README.md".to_owned(), self.readme()));
        files.push(("models/properties.yml".to_owned(), properties::print(self, &index)));
        for model in &self.models {
            let folder = file_name(&schema_of(&model.name));
            let path = format!("models/{folder}/{}.sql", index.models[&model.name]);
            files.push((path, model.print(&index)?));
        }
        Ok(files)
    }

    fn readme(&self) -> String {
        let lines = self.sources.iter().filter_map(|source| {
            let name = source.name.to_string().replace(char::is_control, " ");
            Some(format!("    {name}: {}\n", source.reason?))
        });
        let lines: String = lines.collect();
        let heading =
            if lines.is_empty() { "" } else { "\n## Sources that could not be models\n\n" };
        format!("{}{heading}{lines}", include_str!("README.md"))
    }
}

impl<'a> Index<'a> {
    /// Models share one namespace, so a name that is taken gets its schema's in front.
    fn of(project: &'a Project) -> Index<'a> {
        let mut taken = FxHashSet::default();
        let models = project.models.iter().map(|model| {
            let own = file_name(&model.name.name.text);
            let qualified = format!("{}_{own}", file_name(&schema_of(&model.name)));
            let numbered = (2..).map(|number| format!("{qualified}_{number}"));
            let mut choices = [own, qualified.clone()].into_iter().chain(numbered);
            (&model.name, choices.find(|choice| taken.insert(choice.clone())).unwrap_or_default())
        });
        Index {
            models: models.collect(),
            sources: project.sources.iter().map(|source| &source.name).collect(),
        }
    }

    /// The Jinja call that names a relation, if the project has it.
    fn call(&self, name: &ObjectName) -> Option<String> {
        if let Some(model) = self.models.get(name) {
            return Some(format!("ref('{model}')"));
        }
        let [schema, table] = [schema_of(name), folded(&name.name)].map(|own| jinja::string(&own));
        self.sources.contains(name).then(|| format!("source({schema}, {table})"))
    }
}

/// dbt quotes names, and looks for them in Redshift's catalog, which has them in lower case.
fn folded(name: &Name) -> String {
    name.text.to_ascii_lowercase().into()
}

fn schema_of(name: &ObjectName) -> String {
    name.database.as_ref().map_or("public".to_owned(), folded)
}

fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_lowercase()
}
