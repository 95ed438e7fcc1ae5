//! Prints the statements that write rows.

use terashift_ir::{Assignment, Delete, Insert, InsertSource, Merge, MergeAction, Span, Update};

use crate::printer::Printer;

impl Printer<'_> {
    pub fn insert(&mut self, insert: &Insert) {
        self.text("INSERT INTO ");
        self.object_name(&insert.table.name);
        self.optional_name_list(&insert.columns);
        match &insert.source {
            InsertSource::DefaultValues => self.text(" DEFAULT VALUES"),
            InsertSource::Values(values) => {
                self.group(values.last().map_or(Span::NONE, |last| last.span), |printer| {
                    printer.line();
                    printer.text("VALUES ");
                    printer.expr_list(values);
                })
            }
            InsertSource::Query(query) => {
                self.line_before(query.span, " ");
                self.query(query);
            }
        }
    }

    pub fn update(&mut self, update: &Update, span: Span) {
        if update.else_insert.is_some() {
            return self.refuse("UPDATE ELSE INSERT", span);
        }
        self.text("UPDATE ");
        self.table(&update.target);
        self.line();
        self.assignments(&update.assignments);
        self.tables("FROM ", &update.from);
        self.clause("WHERE ", update.filter.as_ref());
    }

    pub fn delete(&mut self, delete: &Delete, span: Span) {
        if delete.target.alias.is_some() {
            return self.refuse("an alias for the target of a DELETE", span);
        }
        self.group(span, |printer| {
            printer.text("DELETE FROM ");
            printer.table(&delete.target);
            printer.tables("USING ", &delete.using);
            printer.clause("WHERE ", delete.filter.as_ref());
        });
    }

    pub fn merge(&mut self, merge: &Merge, span: Span) {
        let (Some(matched), Some(insert), None) =
            (&merge.matched, &merge.not_matched, &merge.target.alias)
        else {
            return self.refuse("a MERGE with one branch or a target alias", span);
        };
        self.text("MERGE INTO ");
        self.table(&merge.target);
        self.tables("USING ", std::slice::from_ref(&merge.source));
        self.clause("ON ", Some(&merge.on));
        self.line();
        match matched {
            MergeAction::Delete => self.text("WHEN MATCHED THEN DELETE"),
            MergeAction::Update(assignments) => {
                self.text("WHEN MATCHED THEN UPDATE ");
                self.assignments(assignments);
            }
        }
        self.line();
        self.text("WHEN NOT MATCHED THEN INSERT");
        self.optional_name_list(&insert.columns);
        self.line();
        self.text("VALUES ");
        self.expr_list(&insert.values);
    }

    fn assignments(&mut self, assignments: &[Assignment]) {
        self.text("SET");
        let print = |printer: &mut Self| {
            printer.lines(
                assignments,
                " ",
                |assignment| assignment.value.span,
                |printer, assignment| {
                    printer.name(&assignment.column);
                    printer.text(" = ");
                    printer.expr(&assignment.value);
                },
            );
        };
        match assignments {
            [only] => self.group(only.value.span, print),
            _ => print(self),
        }
    }
}
