//! Prints function calls and their windows.

use terashift_ir::{Call, FrameBound, OrderKey, Span, Window};

use crate::expr::is_short;
use crate::printer::Printer;

impl Printer<'_> {
    pub fn call(&mut self, call: &Call, span: Span) {
        if call.name.database.is_some() || call.routine.is_some() {
            self.object_name(&call.name);
        } else {
            self.text(call.name.name.as_str());
        }
        if call.bare {
            return;
        }
        let ignores_inside = call.ignore_nulls && (call.is("FIRST_VALUE") || call.is("LAST_VALUE"));
        let may_break =
            call.args.len() > 3 || (call.args.len() > 1 && !call.args.iter().all(is_short));
        if may_break && !call.distinct && !call.is("POSITION") {
            self.expr_list(&call.args);
        } else {
            self.text(if call.distinct { "(DISTINCT " } else { "(" });
            self.separated(&call.args, if call.is("POSITION") { " IN " } else { ", " }, Self::expr);
            self.text(if ignores_inside { " IGNORE NULLS)" } else { ")" });
        }
        self.text_if(call.ignore_nulls && !ignores_inside, " IGNORE NULLS");
        if !call.order_by.is_empty() {
            self.text(" WITHIN GROUP (ORDER BY ");
            self.separated(&call.order_by, ", ", Self::order_key);
            self.text(")");
        }
        if let Some(window) = &call.window {
            self.group(Span::NONE, |printer| printer.window(window, span));
        }
    }

    pub fn order_key(&mut self, key: &OrderKey) {
        self.expr(&key.expr);
        self.text_if(key.descending, " DESC");
        if let Some(first) = key.nulls_first {
            self.text(if first { " NULLS FIRST" } else { " NULLS LAST" });
        }
    }

    fn window(&mut self, window: &Window, span: Span) {
        if window.reset_when.is_some() {
            return self.refuse("RESET WHEN", span);
        }
        self.text(" OVER (");
        self.indented(|printer| {
            let mut gap = "";
            let mut clause = |printer: &mut Self, words| {
                printer.line_before(Span::NONE, std::mem::replace(&mut gap, " "));
                printer.text(words);
            };
            if !window.partition_by.is_empty() {
                clause(printer, "PARTITION BY ");
                printer.separated(&window.partition_by, ", ", Self::expr);
            }
            if !window.order_by.is_empty() {
                clause(printer, "ORDER BY ");
                printer.separated(&window.order_by, ", ", Self::order_key);
            }
            if let Some(frame) = window.frame {
                clause(printer, "ROWS BETWEEN ");
                printer.frame_bound(frame.start);
                printer.text(" AND ");
                printer.frame_bound(frame.end);
            }
        });
        if *window != Window::default() {
            self.line_before(Span::NONE, "");
        }
        self.text(")");
    }

    fn frame_bound(&mut self, bound: FrameBound) {
        match bound {
            FrameBound::UnboundedPreceding => self.text("UNBOUNDED PRECEDING"),
            FrameBound::Preceding(rows) => self.display(format_args!("{rows} PRECEDING")),
            FrameBound::CurrentRow => self.text("CURRENT ROW"),
            FrameBound::Following(rows) => self.display(format_args!("{rows} FOLLOWING")),
            FrameBound::UnboundedFollowing => self.text("UNBOUNDED FOLLOWING"),
        }
    }
}
