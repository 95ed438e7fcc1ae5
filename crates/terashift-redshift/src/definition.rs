//! Prints statements on views, schemas, users, comments and rights.

use terashift_ir::{
    CommentOn, CreatePrincipal, CreateView, DropObject, Grant, GrantTarget, Grantee, ObjectKind,
    Rename, Show, Span, ViewKind,
};

use crate::printer::Printer;

impl Printer<'_> {
    pub fn create_view(&mut self, view: &CreateView, span: Span) {
        self.text(match view.kind {
            ViewKind::Teradata { .. } | ViewKind::JoinIndex { .. } => {
                return self.refuse("this view", span);
            }
            ViewKind::Materialized { .. } => "CREATE MATERIALIZED VIEW ",
            _ if view.replace => "CREATE OR REPLACE VIEW ",
            _ => "CREATE VIEW ",
        });
        self.object_name(&view.name.name);
        self.optional_name_list(&view.column_names);
        if let ViewKind::Materialized { auto_refresh, design } = &view.kind {
            self.design(design, false);
            self.newline();
            self.text(if *auto_refresh { "AUTO REFRESH YES" } else { "AUTO REFRESH NO" });
        }
        self.text(" AS");
        self.line_before(view.query.span, " ");
        self.query(&view.query);
        if view.kind == ViewKind::LateBinding {
            self.comments_before(span.end);
            self.newline();
            self.text("WITH NO SCHEMA BINDING");
        }
    }

    pub fn create_principal(&mut self, create: &CreatePrincipal, span: Span) {
        match create.kind {
            ObjectKind::Database => self.named("CREATE SCHEMA IF NOT EXISTS ", &create.name),
            ObjectKind::Role => self.named("CREATE ROLE ", &create.name),
            ObjectKind::User => {
                self.named("CREATE USER ", &create.name);
                self.text(" PASSWORD DISABLE");
            }
            kind => self.refuse(&format!("a {kind}"), span),
        }
    }

    pub fn drop_object(&mut self, drop: &DropObject, span: Span) {
        self.text("DROP ");
        self.object_kind(drop.kind, span);
        self.text(if drop.if_exists { " IF EXISTS " } else { " " });
        self.object_name(&drop.name.name);
        self.text(if drop.cascade { " CASCADE" } else { "" });
    }

    pub fn show(&mut self, show: &Show, span: Span) {
        self.text("SHOW ");
        self.object_kind(show.kind, span);
        self.text(" ");
        self.object_name(&show.name.name);
    }

    /// Redshift renames a view as it does a table.
    pub fn rename(&mut self, rename: &Rename, span: Span) {
        if !matches!(rename.kind, ObjectKind::Table | ObjectKind::View) {
            return self.refuse("this RENAME", span);
        }
        self.text("ALTER TABLE ");
        self.object_name(&rename.from.name);
        self.named(" RENAME TO ", &rename.to.name.name);
    }

    pub fn comment_on(&mut self, comment: &CommentOn, span: Span) {
        let Some(text) = &comment.text else { return self.refuse("a COMMENT that reads", span) };
        self.text("COMMENT ON ");
        match comment.column {
            Some(_) => self.text("COLUMN"),
            None => self.object_kind(comment.kind.unwrap_or(ObjectKind::Table), span),
        }
        self.text(" ");
        self.object_name(&comment.object.name);
        if let Some(column) = &comment.column {
            self.named(".", column);
        }
        self.text(" IS ");
        self.string(text);
    }

    pub fn grant(&mut self, grant: &Grant, span: Span) {
        let grants_roles = grant.on == GrantTarget::Nothing;
        let option = if grants_roles { "ADMIN OPTION" } else { "GRANT OPTION" };
        self.text(if grant.revoke { "REVOKE " } else { "GRANT " });
        if grant.revoke && grant.delegable {
            self.display(format_args!("{option} FOR "));
        }
        self.separated(&grant.privileges, ", ", |printer, privilege| {
            if grants_roles {
                printer.named("ROLE ", &privilege.name);
            } else {
                printer.text(privilege.name.as_str());
            }
            printer.optional_name_list(&privilege.columns);
        });
        self.grant_target(&grant.on, span);
        self.text(if grant.revoke { " FROM " } else { " TO " });
        self.separated(&grant.grantees, ", ", |printer, grantee| match grantee {
            Grantee::Public => printer.text("PUBLIC"),
            Grantee::User(name) => printer.name(name),
            Grantee::Role(name) => printer.named("ROLE ", name),
            Grantee::Database(_) | Grantee::Family(_) => printer.refuse("this grantee", span),
        });
        if !grant.revoke && grant.delegable {
            self.display(format_args!(" WITH {option}"));
        }
    }

    fn grant_target(&mut self, target: &GrantTarget, span: Span) {
        match target {
            GrantTarget::Nothing => {}
            GrantTarget::Database(schema) => self.named(" ON SCHEMA ", schema),
            GrantTarget::Object { name, .. } => {
                self.text(" ON ");
                self.object_name(&name.name);
            }
            GrantTarget::Routine { header: None, .. } => self.refuse("this GRANT", span),
            GrantTarget::Routine { name, header: Some(header), .. } => {
                self.text(" ON ");
                self.routine_identity(&name.name, header);
            }
            GrantTarget::AllInSchema { kind, schema } | GrantTarget::Scoped { kind, schema } => {
                self.text(if matches!(target, GrantTarget::Scoped { .. }) {
                    " FOR "
                } else {
                    " ON ALL "
                });
                self.object_kind(*kind, span);
                self.named("S IN SCHEMA ", schema);
            }
        }
    }

    pub fn object_kind(&mut self, kind: ObjectKind, span: Span) {
        self.text(match kind {
            ObjectKind::Database => "SCHEMA",
            ObjectKind::User => "USER",
            ObjectKind::Role => "ROLE",
            ObjectKind::Table => "TABLE",
            ObjectKind::View => "VIEW",
            ObjectKind::MaterializedView => "MATERIALIZED VIEW",
            ObjectKind::Procedure => "PROCEDURE",
            ObjectKind::Function => "FUNCTION",
            _ => return self.refuse(&format!("a {kind}"), span),
        });
    }
}
