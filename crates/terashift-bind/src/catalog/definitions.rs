//! Follows one script's DDL to see which permanent objects it leaves behind.

use rustc_hash::{FxHashMap, FxHashSet};
use terashift_ir::{Lifetime, Name, ObjectKind, ObjectName, StatementKind};

use crate::statement::is_principal;
use crate::{Script, Site};

/// A statement, with the default database that it runs under.
#[derive(Clone)]
pub(super) struct Step {
    pub site: Site,
    pub database: Option<Name>,
}

pub(super) struct Definition {
    pub name: ObjectName,
    pub kind: ObjectKind,
    pub creation: Step,
    pub changes: Vec<Step>,
    /// It got its name from a RENAME, as a job does when it swaps a rebuilt table in. Such a
    /// definition counts only when there is no other.
    pub is_renamed: bool,
}

#[derive(Default)]
pub(super) struct ScriptEffects {
    pub definitions: Vec<Definition>,
    /// Changes to tables that other scripts define.
    pub changes: Vec<(ObjectName, Step)>,
    pub principals: Vec<(Name, ObjectKind)>,
}

impl Step {
    pub fn statement<'s>(&self, scripts: &'s [Script]) -> &'s StatementKind {
        &scripts[self.site.script as usize].statements[self.site.statement as usize].kind
    }

    pub fn qualified(&self, name: &ObjectName) -> ObjectName {
        ObjectName {
            database: name.database.as_ref().or(self.database.as_ref()).cloned(),
            name: name.name.clone(),
        }
    }
}

impl Definition {
    pub fn says_the_same_as(&self, other: &Definition, scripts: &[Script]) -> bool {
        let statement = |step: &Step| step.statement(scripts);
        let is_same_creation = match (statement(&self.creation), statement(&other.creation)) {
            (StatementKind::CreateTable(own), StatementKind::CreateTable(other)) => {
                own.table == other.table && own.source == other.source
            }
            (StatementKind::CreateView(own), StatementKind::CreateView(other)) => {
                own.column_names == other.column_names && own.query == other.query
            }
            (own, other) => own == other,
        };
        is_same_creation
            && self.changes.iter().map(statement).eq(other.changes.iter().map(statement))
    }
}

pub(super) fn effects_of(script: &Script, index: u32) -> ScriptEffects {
    let mut effects = ScriptEffects::default();
    let mut defined: FxHashMap<ObjectName, Definition> = FxHashMap::default();
    let mut volatile: FxHashSet<&Name> = FxHashSet::default();
    let mut database = script.default_database.as_ref();
    for (position, statement) in script.statements.iter().enumerate() {
        let site = Site { script: index, statement: position as u32 };
        let step = Step { site, database: database.cloned() };
        let changed = match &statement.kind {
            StatementKind::UseDatabase(name) => {
                database = Some(name);
                continue;
            }
            StatementKind::Shell(_) => {
                database = script.default_database.as_ref();
                volatile.clear();
                continue;
            }
            StatementKind::CreateTable(create) if create.table.lifetime == Lifetime::Volatile => {
                volatile.insert(&create.name.name.name);
                continue;
            }
            StatementKind::Drop(drop) => {
                if !drop.instance_only && !volatile.remove(&drop.name.name.name) {
                    defined.remove(&step.qualified(&drop.name.name));
                }
                continue;
            }
            StatementKind::Rename(rename) => {
                let name = step.qualified(&rename.to.name);
                let definition = match defined.remove(&step.qualified(&rename.from.name)) {
                    Some(mut definition) => {
                        definition.changes.push(step);
                        Definition { name: name.clone(), is_renamed: true, ..definition }
                    }
                    None => Definition {
                        name: name.clone(),
                        kind: rename.kind,
                        creation: step,
                        changes: Vec::new(),
                        is_renamed: true,
                    },
                };
                defined.insert(name, definition);
                continue;
            }
            StatementKind::AlterTable(alter) => &alter.table.name,
            StatementKind::CreateIndex(create) => &create.table.name,
            StatementKind::DropIndex(drop) => &drop.table.name,
            _ => {
                match statement.defined_object() {
                    Some((kind, name)) if is_principal(kind) => {
                        effects.principals.push((name.name, kind))
                    }
                    Some((kind, name)) => {
                        let name = step.qualified(&name);
                        defined.insert(
                            name.clone(),
                            Definition {
                                name,
                                kind,
                                creation: step,
                                changes: Vec::new(),
                                is_renamed: false,
                            },
                        );
                    }
                    None => {}
                }
                continue;
            }
        };
        if !volatile.contains(&changed.name) {
            let name = step.qualified(changed);
            match defined.get_mut(&name) {
                Some(definition) => definition.changes.push(step),
                None => effects.changes.push((name, step)),
            }
        }
    }
    effects.definitions =
        defined.into_values().filter(|own| !is_variable(&own.name.name)).collect();
    effects
}

/// A name such as `${TABLE}` is whatever each script sets it to, so only that script knows the object.
fn is_variable(name: &Name) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    name.templated
        && !name.text.starts_with(is_word)
        && name.text.trim_matches(|c| !is_word(c)).chars().all(is_word)
}
