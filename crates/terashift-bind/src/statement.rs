//! Binds a statement, and records its effect on the objects that later statements see.

use std::sync::Arc;

use terashift_ir::{
    Children, CommentOn, CreateTable, CreateView, Finding, Grant, GrantTarget, Grantee, Lifetime,
    Name, ObjectKind, ObjectName, Relation, RelationKind, RelationRef, Rename, Span, Statement,
    StatementKind, TableContents, ViewKind, VisitorMut,
};

use crate::binder::Binder;
use crate::catalog::Entry;
use crate::query::Columns;
use crate::{alter, types};

/// Binds the statements directly inside a command.
struct Nested<'b, 'a>(&'b mut Binder<'a>);

impl VisitorMut for Nested<'_, '_> {
    fn statement(&mut self, statement: &mut Statement) {
        self.0.statement(statement);
    }

    fn expr(&mut self, _: &mut terashift_ir::Expr) {}
}

impl Binder<'_> {
    pub fn statement(&mut self, statement: &mut Statement) {
        match &mut statement.kind {
            StatementKind::Query(query) => self.query(query),
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Update(update) => self.update(update),
            StatementKind::Delete(delete) => self.delete(delete),
            StatementKind::Merge(merge) => self.merge(merge),
            StatementKind::Abort(abort) => self.abort(abort),
            StatementKind::CreateTable(create) => self.create_table(create),
            StatementKind::CreateView(create) => self.create_view(create),
            StatementKind::AlterTable(_)
            | StatementKind::CreateIndex(_)
            | StatementKind::DropIndex(_) => {
                self.alter_table(&mut statement.kind);
            }
            StatementKind::Step(step) => self.step(step),
            StatementKind::Drop(drop) if is_routine(drop.kind) => {
                statement.kind = StatementKind::Step(Box::new(self.drop_routine(drop)));
            }
            StatementKind::Drop(drop) if is_principal(drop.kind) => {}
            StatementKind::Drop(drop) => {
                // Which of several definitions it has makes no difference to dropping it.
                let reported = self.findings.len();
                self.optional_relation(&mut drop.name);
                self.findings.truncate(reported);
                if !drop.instance_only {
                    self.forget(&drop.name);
                }
            }
            StatementKind::Rename(rename) => self.rename(rename),
            StatementKind::CommentOn(comment) => self.comment_on(comment),
            StatementKind::Grant(grant) => self.grant(grant),
            StatementKind::Statistics(statistics) => self.relation(&mut statistics.table),
            StatementKind::CreateRoutine(create) => self.create_routine(create),
            StatementKind::Call(call) => self.call(call),
            StatementKind::UseDatabase(database) => self.default_database = Some(database.clone()),
            StatementKind::Set(setting) => self.parts(setting),
            StatementKind::Command(command) => match &mut **command {
                terashift_ir::Command::Load(load) => self.load(load),
                _ => statement.walk_children_mut(&mut Nested(self)),
            },
            StatementKind::Explain(explained) => self.statement(explained),
            StatementKind::Show(show) if is_routine(show.kind) => {
                if self.routine(&mut show.name.name, show.name.span).is_none() {
                    self.note_missing(&show.name.name, show.name.span);
                }
            }
            StatementKind::Show(show) => self.relation(&mut show.name),
            StatementKind::Administration(administration) => {
                if let (Some(_), Some(object)) =
                    (administration.defines, &mut administration.object)
                {
                    self.qualify(&mut object.name);
                }
            }
            StatementKind::Guard(guard) => self.query(&mut guard.offenders),
            StatementKind::RedshiftTable(table) => {
                if let TableContents::Query { query, .. } = &mut table.contents {
                    self.query(query);
                }
            }
            _ => {}
        }
    }

    fn create_table(&mut self, create: &mut CreateTable) {
        if create.table.lifetime == Lifetime::Volatile {
            create.name.name.database = None;
        } else {
            self.qualify(&mut create.name.name);
        }
        let relation = match self.already_built(&create.name.name) {
            Some(relation) if create.source.is_none() => relation,
            _ => self.created_table(create),
        };
        if self.is_already_taken(&relation, create.name.span) {
            create.name.relation = Some(relation);
        } else {
            self.define(&mut create.name, relation);
        }
    }

    /// Whether the script is sure to have another table of this name, so that creating it fails.
    fn is_already_taken(&mut self, new: &Relation, span: Span) -> bool {
        let Some(Entry::Relation(old)) = self.overlay.get(&new.name) else { return false };
        let (Some(old), Some(table)) = (old.table(), new.table()) else { return false };
        let types = table.columns.iter().map(|column| (&column.name, &column.ty));
        let is_alike = old.is_set == table.is_set
            && old.unique_keys().eq(table.unique_keys())
            && old.columns.iter().map(|column| (&column.name, &column.ty)).eq(types);
        if is_alike || is_volatile(new) {
            return false;
        }
        let is_taken = self.flow.is_straight && self.variables.is_empty();
        let consequence = format!(
            "this script has already created {} in another way; what follows was converted for {}",
            new.name,
            if is_taken { "the first definition" } else { "this definition" }
        );
        self.report(Finding::review("created-twice", span, consequence));
        is_taken
    }

    fn create_view(&mut self, create: &mut CreateView) {
        self.qualify(&mut create.name.name);
        if let Some(relation) = self.shared_view(create) {
            return self.define(&mut create.name, relation);
        }
        self.query(Arc::make_mut(&mut create.query));
        if self.catalog.is_some() {
            let columns = self.view_columns(create);
            let built =
                self.already_built(&create.name.name).filter(|built| built.columns == columns);
            let relation = built.unwrap_or_else(|| view_relation(create.clone(), columns));
            self.define(&mut create.name, relation);
        }
    }

    pub fn view_columns(&mut self, create: &CreateView) -> Columns {
        let span = create.name.span;
        let columns = self.renamed(create.query.columns.clone(), &create.column_names, span);
        if !matches!(create.kind, ViewKind::JoinIndex { .. }) {
            self.distinct_names(
                columns.as_deref().unwrap_or_default().iter().map(|column| (&column.name, span)),
            );
        }
        columns
    }

    /// The catalog's relation, if it was built from the statement in hand and nothing else.
    fn already_built(&self, name: &ObjectName) -> Option<Arc<Relation>> {
        self.catalog?.built_from(name, self.site?).cloned()
    }

    fn define(&mut self, reference: &mut RelationRef, relation: Arc<Relation>) {
        reference.relation = Some(relation.clone());
        if is_volatile(&relation) {
            self.volatile.insert(relation.name.name.clone(), relation);
        } else {
            self.overlay.insert(relation.name.clone(), Entry::Relation(relation));
        }
    }

    fn forget(&mut self, reference: &RelationRef) {
        if reference.relation.as_deref().is_some_and(is_volatile) {
            self.volatile.remove(&reference.name.name);
        } else {
            self.overlay.remove(&reference.name);
        }
    }

    fn alter_table(&mut self, statement: &mut StatementKind) {
        let Some(reference) = altered_table(statement) else { return };
        self.relation(reference);
        let mut reference = reference.clone();
        if let StatementKind::AlterTable(alter) = statement {
            for action in &mut alter.actions {
                if let terashift_ir::AlterAction::AddColumn(column) = action {
                    column.ty = types::declared(&column.declared, self.options.mode);
                    self.parts(column);
                }
            }
        }
        let Some(after) =
            reference.relation.take().and_then(|before| self.altered(&before, statement))
        else {
            return;
        };
        if let StatementKind::AlterTable(alter) = statement {
            alter.after = Some(after.clone());
        }
        self.define(&mut reference, after);
    }

    pub fn altered(
        &mut self,
        before: &Relation,
        statement: &StatementKind,
    ) -> Option<Arc<Relation>> {
        let mut table = before.table()?.clone();
        alter::apply(&mut table, statement);
        Some(self.table_relation(before.name.clone(), table, before.columns.is_some()))
    }

    fn rename(&mut self, rename: &mut Rename) {
        self.relation(&mut rename.from);
        if rename.to.name.database.is_none()
            && !rename.from.relation.as_deref().is_some_and(is_volatile)
        {
            self.qualify(&mut rename.to.name);
        }
        self.forget(&rename.from);
        match rename
            .from
            .relation
            .as_deref()
            .and_then(|old| self.renamed_relation(old, rename.to.name.clone()))
        {
            Some(relation) => self.define(&mut rename.to, relation),
            None => drop(self.overlay.insert(rename.to.name.clone(), Entry::Opaque)),
        }
    }

    pub fn renamed_relation(&mut self, old: &Relation, name: ObjectName) -> Option<Arc<Relation>> {
        match &old.kind {
            RelationKind::Table(table) => {
                Some(self.table_relation(name, table.clone(), old.columns.is_some()))
            }
            RelationKind::View { query, checked } => {
                let kind = RelationKind::View { query: query.clone(), checked: *checked };
                Some(Arc::new(Relation { name, columns: old.columns.clone(), kind }))
            }
            RelationKind::System => None,
        }
    }

    fn comment_on(&mut self, comment: &mut CommentOn) {
        if comment.kind.is_some_and(is_principal) {
            return;
        }
        // With no kind, `a.b` is an object in a database or else a column of a table.
        if let (None, None, Some(table)) =
            (comment.kind, &comment.column, comment.object.name.database.clone())
            && !self.optional_relation(&mut comment.object)
            && self.optional_relation(&mut RelationRef::new(
                ObjectName::bare(table.clone()),
                comment.object.span,
            ))
        {
            comment.column =
                Some(std::mem::replace(&mut comment.object.name, ObjectName::bare(table)).name);
        }
        self.relation(&mut comment.object);
        self.check_columns(&comment.object, comment.column.as_slice(), comment.object.span);
        if let Some(relation) = &comment.object.relation {
            comment.kind =
                Some(if relation.table().is_some() { ObjectKind::Table } else { ObjectKind::View });
        }
    }

    fn grant(&mut self, grant: &mut Grant) {
        let catalog = self.catalog;
        let principal = |name: &Name| catalog?.principal(name);
        // Teradata takes a bare name for a database's, and failing that for an object's.
        if let GrantTarget::Database(name) = &grant.on
            && principal(name).is_none()
        {
            let mut object = RelationRef::new(ObjectName::bare(name.clone()), Span::NONE);
            if self.optional_relation(&mut object) {
                grant.on = GrantTarget::Object { kind: None, name: object };
            }
        }
        if let GrantTarget::Object { name, .. } = &mut grant.on {
            match self.routine(&mut name.name, name.span) {
                Some(signature) => {
                    grant.on = GrantTarget::Routine { name: name.clone(), signature, header: None }
                }
                None => self.relation(name),
            }
        }
        for grantee in &mut grant.grantees {
            let Grantee::User(name) = grantee else { continue };
            match principal(name) {
                Some(ObjectKind::Role) => *grantee = Grantee::Role(name.clone()),
                Some(ObjectKind::Database) => *grantee = Grantee::Database(name.clone()),
                _ => {}
            }
        }
    }
}

pub(crate) fn view_relation(create: CreateView, columns: Columns) -> Arc<Relation> {
    let checked = create.kind == ViewKind::Teradata { checked: true };
    Arc::new(Relation {
        name: create.name.name,
        columns,
        kind: RelationKind::View { query: create.query, checked },
    })
}

/// The table whose definition the statement changes.
pub(crate) fn altered_table(statement: &mut StatementKind) -> Option<&mut RelationRef> {
    match statement {
        StatementKind::AlterTable(alter) => Some(&mut alter.table),
        StatementKind::CreateIndex(create) => Some(&mut create.table),
        StatementKind::DropIndex(drop) => Some(&mut drop.table),
        _ => None,
    }
}

pub(crate) fn is_principal(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::Database | ObjectKind::User | ObjectKind::Role | ObjectKind::Profile)
}

fn is_routine(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::Macro | ObjectKind::Procedure | ObjectKind::Function)
}

fn is_volatile(relation: &Relation) -> bool {
    relation.table().is_some_and(|table| table.lifetime == Lifetime::Volatile)
}
