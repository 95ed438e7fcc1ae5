//! Prints one statement of any kind.

use terashift_ir::{Guard, ObjectName, Query, Statement, StatementKind, Transaction};

use crate::printer::Printer;
use crate::text;

impl Printer<'_> {
    /// With its semicolon. The caller ends the line.
    pub fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Empty => return,
            StatementKind::Remark(remark) => return self.remark(remark),
            StatementKind::Explain(explained) => {
                self.text("EXPLAIN ");
                return self.statement(explained);
            }
            StatementKind::Rsql(command) => return self.rsql(command, span),
            StatementKind::Step(step) => return self.step(step, span),
            StatementKind::CreateRoutine(create) => self.create_routine(create, span),
            StatementKind::Call(call) => self.call_routine(call),
            StatementKind::Copy(copy) => self.copy(copy),
            StatementKind::Unload(unload) => self.unload(unload),
            StatementKind::Query(query) => self.query(query),
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Update(update) => self.update(update, span),
            StatementKind::Delete(delete) => self.delete(delete, span),
            StatementKind::Merge(merge) => self.merge(merge, span),
            StatementKind::RedshiftTable(table) => self.create_table(table, span),
            StatementKind::ExternalTable(table) => self.external_table(table),
            StatementKind::RedshiftAlter(alter) => self.alter_table(alter),
            StatementKind::CreateView(view) => self.create_view(view, span),
            StatementKind::CreatePrincipal(create) => self.create_principal(create, span),
            StatementKind::Drop(drop) => self.drop_object(drop, span),
            StatementKind::Show(show) => self.show(show, span),
            StatementKind::Rename(rename) => self.rename(rename, span),
            StatementKind::CommentOn(comment) => self.comment_on(comment, span),
            StatementKind::Grant(grant) => self.grant(grant, span),
            StatementKind::Statistics(statistics) if !statistics.drop => {
                self.on_table("ANALYZE ", &statistics.table.name);
                self.optional_name_list(&statistics.column_groups.concat());
            }
            StatementKind::Lock(table) => self.on_table("LOCK ", &table.name),
            StatementKind::Guard(guard) => self.guard_call(guard),
            StatementKind::Transaction(Transaction::Begin) => self.text("BEGIN"),
            StatementKind::Transaction(Transaction::Commit) => self.text("COMMIT"),
            StatementKind::Transaction(Transaction::Rollback) => self.text("ROLLBACK"),
            StatementKind::UseDatabase(schema) => self.named("SET search_path TO ", schema),
            StatementKind::Set(setting) => {
                self.display(format_args!("SET {} TO ", setting.name));
                self.separated(&setting.values, ", ", Self::expr);
            }
            StatementKind::Unparsed
            | StatementKind::Abort(_)
            | StatementKind::CreateTable(_)
            | StatementKind::AlterTable(_)
            | StatementKind::CreateIndex(_)
            | StatementKind::DropIndex(_)
            | StatementKind::Statistics(_)
            | StatementKind::Command(_)
            | StatementKind::Shell(_)
            | StatementKind::Transaction(Transaction::End)
            | StatementKind::Administration(_) => self.refuse("this statement", span),
        }
        self.text(";");
    }

    /// A comment of the compiler's, whatever line breaks the names in it hold.
    pub fn remark(&mut self, remark: &str) {
        for (index, line) in text::commented(remark).lines().enumerate() {
            if index > 0 {
                self.newline();
            }
            self.text(line);
        }
    }

    fn on_table(&mut self, verb: &str, table: &ObjectName) {
        self.text(verb);
        self.object_name(table);
    }

    fn guard_call(&mut self, guard: &Guard) {
        self.display(format_args!("CALL terashift.{}(", Guard::PROCEDURE));
        self.quoted_query(&guard.offenders);
        self.text(", ");
        self.string(&guard.message());
        self.text(")");
    }

    /// A query as a string, on lines of its own.
    pub fn quoted_query(&mut self, query: &Query) {
        let text = Printer::render(&[], |printer| {
            printer.depth = self.depth;
            printer.indented(|printer| {
                printer.newline();
                printer.query(query);
            });
            printer.newline();
        });
        match text {
            Ok(text) => self.string(&text),
            Err(refusal) => drop(self.refusal.get_or_insert(refusal)),
        }
    }
}
