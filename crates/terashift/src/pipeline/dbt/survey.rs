//! Finds every write to each table, and every grant, in the bound scripts.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use terashift_bind::Script;
use terashift_ir::{
    Children, Grant, GrantTarget, InsertSource, Name, ObjectId, ObjectKind, ObjectName,
    RelationRef, Span, Statement, StatementKind, Step, TableSource, Visitor,
};

use crate::pipeline::Shared;

#[derive(Default)]
pub(in crate::pipeline) struct Survey {
    /// In the order of the files, and of each file's statements.
    pub(super) writes: FxHashMap<ObjectId, Vec<Write>>,
    /// Converted, in order.
    grants: Vec<Grant>,
    /// The places in `grants` of those on an object, and of those on all of a schema's tables.
    on_objects: FxHashMap<ObjectName, Vec<usize>>,
    on_schemas: FxHashMap<Name, Vec<usize>>,
}

pub(super) struct Write {
    pub file: usize,
    /// Of the file's own statement that holds it.
    pub span: Span,
    pub kind: WriteKind,
}

pub(super) enum WriteKind {
    /// INSERT … SELECT, MERGE or CREATE TABLE AS.
    Load(Box<Statement>),
    /// One of those, inside a condition, loop or utility job.
    NestedLoad,
    Empties,
    Other,
}

struct Surveyor<'a> {
    survey: Survey,
    shared: &'a Shared<'a>,
    place: (usize, Span),
    is_nested: bool,
}

impl Survey {
    pub fn of(scripts: &[Script], shared: &Shared) -> Survey {
        let mut surveyor = Surveyor {
            survey: Survey::default(),
            shared,
            place: (0, Span::NONE),
            is_nested: false,
        };
        for (file, script) in scripts.iter().enumerate() {
            for statement in &script.statements {
                surveyor.place = (file, statement.span);
                surveyor.statement(statement);
            }
        }
        surveyor.survey
    }

    pub(super) fn grants_on(&self, name: &ObjectName) -> Vec<Grant> {
        let inherited = name.database.as_ref().and_then(|schema| self.on_schemas.get(schema));
        let places = inherited.into_iter().chain(self.on_objects.get(name)).flatten().sorted();
        places.map(|&place| self.grants[place].clone()).collect()
    }

    fn add_grant(&mut self, grant: Grant) {
        let places = match &grant.on {
            GrantTarget::Object { name, .. } => {
                self.on_objects.entry(name.name.clone()).or_default()
            }
            GrantTarget::AllInSchema { kind: ObjectKind::Table, schema } => {
                self.on_schemas.entry(schema.clone()).or_default()
            }
            _ => return,
        };
        places.push(self.grants.len());
        self.grants.push(grant);
    }
}

impl Surveyor<'_> {
    fn record(&mut self, table: Option<&RelationRef>, kind: WriteKind) {
        let catalog = self.shared.catalog;
        let Some(id) = table.and_then(|table| catalog.find(&table.name)) else { return };
        let (file, span) = self.place;
        let mut add =
            |id, kind| self.survey.writes.entry(id).or_default().push(Write { file, span, kind });
        if table.and_then(RelationRef::table).is_some() {
            return add(id, kind);
        }
        // A write through a view reaches the table under it.
        let mut pending = vec![id];
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                add(id, WriteKind::Other);
                pending.extend(&catalog.object(id).dependencies);
            }
        }
    }

    fn load(&mut self, table: Option<&RelationRef>, statement: &Statement) {
        let own = || WriteKind::Load(Box::new(statement.clone()));
        self.record(table, if self.is_nested { WriteKind::NestedLoad } else { own() });
    }
}

impl Visitor for Surveyor<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Insert(insert) if matches!(insert.source, InsertSource::Query(_)) => {
                self.load(Some(&insert.table), statement)
            }
            StatementKind::Merge(merge) => self.load(merge.target.relation(), statement),
            StatementKind::CreateTable(create)
                if create.with_data && matches!(create.source, Some(TableSource::Query(_))) =>
            {
                self.load(Some(&create.name), statement)
            }
            StatementKind::CreateTable(create) if create.with_data => {
                self.record(Some(&create.name), WriteKind::Other)
            }
            StatementKind::Insert(insert) => self.record(Some(&insert.table), WriteKind::Other),
            StatementKind::Update(update) => {
                self.record(update.target.relation(), WriteKind::Other)
            }
            StatementKind::Delete(delete) => {
                let is_whole =
                    delete.filter.is_none() && delete.using.is_empty() && !self.is_nested;
                let kind = if is_whole { WriteKind::Empties } else { WriteKind::Other };
                self.record(delete.target.relation(), kind)
            }
            StatementKind::Grant(_) => {
                let converted =
                    terashift_convert::convert_script(vec![statement.clone()], self.shared.options);
                let converted = converted.into_iter().filter(|own| own.status().is_converted());
                let grants =
                    converted.flat_map(|own| own.output).filter_map(|own| match own.kind {
                        StatementKind::Grant(grant) => Some(*grant),
                        _ => None,
                    });
                grants.for_each(|grant| self.survey.add_grant(grant));
            }
            StatementKind::CreateRoutine(_) => statement.walk_children(self),
            StatementKind::Step(step) if matches!(**step, Step::Block(_)) => {
                statement.walk_children(self)
            }
            StatementKind::Explain(_) => {}
            _ => {
                let was_nested = std::mem::replace(&mut self.is_nested, true);
                statement.walk_children(self);
                self.is_nested = was_nested;
            }
        }
    }
}
