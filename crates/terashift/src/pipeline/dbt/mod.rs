//! Decides what becomes a model of the dbt project, and what stays a source.

mod loads;
mod survey;

use std::sync::Arc;

use std::collections::BTreeSet;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use terashift_convert::{Options, Protection, convert_script, redshift_name};
use terashift_ir::{
    Children, Expr, ExprKind, Name, ObjectId, ObjectKind, ObjectName, RelationRef, StatementKind,
    Text, ViewKind, Visitor, Walk,
};
use terashift_redshift::dbt::{self, Keys, Materialization, Model, Source, can_name};
use terashift_review::{Manifest, ObjectRecord, TableModel};

pub(super) use self::survey::Survey;
use super::{Shared, definitions};
use crate::output::{DBT, OutputFile};
use crate::{Error, Result};

/// A model, or why there is none. A table that no query loads needs no reason.
type Choice = Result<Model, Option<&'static str>>;

struct Builder<'a> {
    manifest: &'a Manifest,
    shared: &'a Shared<'a>,
    survey: Survey,
    /// A model has tests in place of guards.
    unguarded: Options,
    /// Each object's on Redshift.
    names: Vec<ObjectName>,
    ids: FxHashMap<ObjectName, usize>,
}

pub(super) fn files(
    survey: Survey,
    manifest: &Manifest,
    shared: &Shared,
) -> Result<Vec<OutputFile>> {
    let mut unguarded = shared.options.clone();
    unguarded.relax.extend([Protection::SetTables, Protection::UniqueKeys, Protection::Checks]);
    let objects = shared.catalog.objects();
    let names: Vec<_> = objects.map(|(_, own)| redshift_name(&own.name, shared.options)).collect();
    let ids = names.iter().cloned().zip(0..).filter(|(_, id)| is_relation(&manifest.objects[*id]));
    let builder = Builder { manifest, shared, survey, unguarded, ids: ids.collect(), names };
    let printed = builder.project().print().map_err(|finding| {
        Error::Refused(format!("the dbt project cannot be written: {}", finding.consequence))
    })?;
    Ok(printed
        .into_iter()
        .map(|(path, text)| OutputFile::new(format!("{DBT}/{path}"), text))
        .collect())
}

fn is_relation(object: &ObjectRecord) -> bool {
    matches!(object.kind, ObjectKind::Table | ObjectKind::View | ObjectKind::JoinIndex)
}

fn can_refer_to(name: &ObjectName) -> bool {
    name.database.iter().chain([&name.name]).all(can_name)
}

impl Builder<'_> {
    fn project(&self) -> dbt::Project {
        let mut choices: Vec<_> =
            (0..self.names.len()).into_par_iter().map(|id| self.choose(id)).collect();
        self.break_cycles(&mut choices);
        let mut project = dbt::Project::default();
        for ((choice, object), name) in
            choices.into_iter().zip(&self.manifest.objects).zip(&self.names)
        {
            match choice {
                Ok(model) => project.models.push(model),
                Err(reason) if is_relation(object) && can_refer_to(name) => {
                    let table = object.table.as_ref().filter(|table| !table.is_global_temporary);
                    let keys = table.map(|table| self.keys(table)).unwrap_or_default();
                    project.sources.push(Source { name: name.clone(), keys, reason });
                }
                Err(_) => {}
            }
        }
        let read = project.models.iter().flat_map(|model| Reads::of(&model.query).relations);
        let outside: BTreeSet<_> = read
            .map(|relation| relation.name)
            .filter(|name| {
                name.database.is_some() && can_refer_to(name) && !self.ids.contains_key(name)
            })
            .collect();
        let outside =
            outside.into_iter().map(|name| Source { name, keys: Keys::default(), reason: None });
        project.sources.extend(outside);
        project
    }

    fn choose(&self, id: usize) -> Choice {
        let object = &self.manifest.objects[id];
        let mut model = match (object.kind, &object.table) {
            (ObjectKind::View, _) => self.view(id)?,
            (ObjectKind::Table, Some(table)) => self.loaded_table(id, table)?,
            _ => return Err(None),
        };
        let reads = Reads::of(&model.query);
        let is_temporary = |relation: &RelationRef| {
            let own = self.ids.get(&relation.name).map(|&id| &self.manifest.objects[id].table);
            own.map_or(relation.name.database.is_none() && relation.relation.is_some(), |table| {
                table.as_ref().is_some_and(|table| table.is_global_temporary)
            })
        };
        if reads.has_inputs || !can_refer_to(&model.name) {
            return Err(Some(loads::HAS_INPUTS));
        }
        if reads.relations.iter().any(is_temporary) {
            return Err(Some("its query reads a temporary table"));
        }
        let is_replaced = matches!(&model.materialization, Materialization::Table(table) if table.load == dbt::Load::Replace);
        if is_replaced && reads.relations.iter().any(|relation| relation.name == model.name) {
            return Err(Some("its query reads the table that it replaces"));
        }
        model.grants = self.survey.grants_on(&model.name);
        Ok(model)
    }

    fn view(&self, id: usize) -> Choice {
        const UNCONVERTED: Option<&str> = Some("it is left out of deploy.sql");
        let object = &self.manifest.objects[id];
        if object.is_overridden {
            return Err(Some("an override defines it"));
        }
        let relation = self.shared.catalog.relation(ObjectId(id as u32));
        let created =
            relation.filter(|_| object.is_deployed()).and_then(definitions::view_statement);
        let converted = convert_script(vec![created.ok_or(UNCONVERTED)?], self.shared.options);
        let view =
            converted.into_iter().flat_map(|own| own.output).find_map(|own| match own.kind {
                StatementKind::CreateView(view) => Some(*view),
                _ => None,
            });
        let mut view = view.ok_or(UNCONVERTED)?;
        let own_names =
            view.query.body.selects().into_iter().take(1).flat_map(|first| &first.items);
        if own_names.map(|item| item.name()).eq(view.column_names.iter().map(Some)) {
            view.column_names.clear();
        }
        Ok(Model {
            name: self.names[id].clone(),
            origin: self.place(object.file as usize, self.manifest.definer(object).source_lines.0),
            query: Arc::unwrap_or_clone(view.query),
            column_names: view.column_names,
            materialization: Materialization::View {
                binds_late: view.kind == ViewKind::LateBinding,
            },
            grants: Vec::new(),
        })
    }

    fn place(&self, file: usize, line: u32) -> String {
        format!("{}:{line}", self.manifest.files[file].path)
    }

    fn keys(&self, table: &TableModel) -> Keys {
        let names = |texts: &[Text]| texts.iter().cloned().map(Name::new).collect::<Vec<_>>();
        if !table.columns.iter().all(|column| can_name(&Name::new(column.name.clone()))) {
            return Keys::default();
        }
        let not_null = table.columns.iter().filter(|column| column.not_null);
        let references = table.foreign_keys.iter().filter_map(|key| {
            let ([column], [field]) = (&key.columns[..], &key.parent_columns[..]) else {
                return None;
            };
            let (column, field) = (Name::new(column.clone()), Name::new(field.clone()));
            can_name(&field).then(|| (column, self.names[key.parent as usize].clone(), field))
        });
        Keys {
            not_null: not_null.map(|column| Name::new(column.name.clone())).collect(),
            unique: table.distinct_columns().iter().map(|key| names(key)).collect(),
            references: references.collect(),
        }
    }

    /// A job may load a table from a view over it, which dbt cannot order.
    fn break_cycles(&self, choices: &mut [Choice]) {
        let models =
            (0..).zip(&*choices).filter_map(|(id, choice)| Some((id, choice.as_ref().ok()?)));
        let edges = models.flat_map(|(id, model): (u32, _)| {
            let read = Reads::of(&model.query).relations.into_iter();
            read.filter_map(move |relation| Some((id, *self.ids.get(&relation.name)? as u32)))
        });
        let cycles = tarjan_scc(&DiGraph::<(), ()>::from_edges(edges));
        for member in cycles.iter().filter(|cycle| cycle.len() > 1).flatten() {
            if self.manifest.objects[member.index()].table.is_some() {
                choices[member.index()] =
                    Err(Some("its load depends on itself through other models"));
            }
        }
    }
}

/// What a statement or query takes from outside.
#[derive(Default)]
struct Reads {
    relations: Vec<RelationRef>,
    /// A variable or placeholder, which only its job can fill in.
    has_inputs: bool,
}

impl Reads {
    fn of(node: &impl Walk) -> Reads {
        let mut reads = Reads::default();
        node.walk(&mut reads);
        reads
    }
}

impl Visitor for Reads {
    fn relation(&mut self, relation: &RelationRef) {
        let name = &relation.name;
        self.has_inputs |= name.database.iter().chain([&name.name]).any(|part| part.templated);
        self.relations.push(relation.clone());
    }

    fn expr(&mut self, expr: &Expr) {
        self.has_inputs |= matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Placeholder(_))
            || expr.as_string().is_some_and(|text| text.contains("${"));
        expr.walk_children(self);
    }
}
