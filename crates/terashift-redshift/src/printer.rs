//! The output buffer: indentation, line breaks, and the source's comments by position.

use std::fmt::{Display, Write};

use terashift_ir::{Comment, Finding, Name, ObjectName, Span};

use crate::text;

const WIDTH: usize = 100;
pub(crate) const INDENT: &str = "    ";

pub(crate) struct Printer<'c> {
    pub out: String,
    pub depth: usize,
    /// The comments not yet printed, in source order.
    pub comments: &'c [Comment],
    /// While a group is tried on one line: the length of `out` past which it does not fit.
    flat_limit: Option<usize>,
    line_start: usize,
    /// The first node that has no Redshift form.
    pub refusal: Option<Finding>,
}

impl<'c> Printer<'c> {
    pub fn new(out: String, comments: &'c [Comment]) -> Printer<'c> {
        Printer { line_start: out.len(), out, depth: 0, comments, flat_limit: None, refusal: None }
    }

    pub fn render(
        comments: &'c [Comment],
        print: impl FnOnce(&mut Self),
    ) -> Result<String, Finding> {
        let mut printer = Printer::new(String::new(), comments);
        print(&mut printer);
        printer.refusal.map_or(Ok(printer.out), Err)
    }

    pub fn refuse(&mut self, what: &str, span: Span) {
        let finding = || {
            Finding::manual(
                "no-redshift-form",
                span,
                format!("Redshift has nothing like {what} here"),
            )
        };
        self.refusal.get_or_insert_with(finding);
    }

    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn text_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.text(text);
        }
    }

    pub fn display(&mut self, value: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{value}");
    }

    pub fn name(&mut self, name: &Name) {
        text::write_name(&mut self.out, name);
    }

    pub fn object_name(&mut self, name: &ObjectName) {
        text::write_object_name(&mut self.out, name);
    }

    pub fn string(&mut self, value: &str) {
        text::write_string(&mut self.out, value);
    }

    /// A line break that no group can take away.
    pub fn newline(&mut self) {
        self.out.push('\n');
        self.line_start = self.out.len();
        (0..self.depth).for_each(|_| self.out.push_str(INDENT));
    }

    /// A line break, or a blank in a group that fits on one line.
    pub fn line(&mut self) {
        self.line_before(Span::NONE, " ");
    }

    /// A line break before the node at `next`, with the comments that stood before it; or `flat` in a
    /// group that fits on one line.
    pub fn line_before(&mut self, next: Span, flat: &str) {
        if self.flat_limit.is_some() {
            return self.text(flat);
        }
        self.comments_before(next.start);
        self.newline();
    }

    /// The line must end after this, since the last comment may run to its end.
    pub fn comments_before(&mut self, position: u32) {
        let mut can_trail = true;
        while let Some((comment, rest)) =
            self.comments.split_first().filter(|(next, _)| next.span.start < position)
        {
            if comment.trailing && can_trail {
                self.text(" ");
            } else {
                self.newline();
            }
            text::write_comment(&mut self.out, comment);
            (self.comments, can_trail) = (rest, comment.block);
        }
    }

    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.depth += 1;
        print(self);
        self.depth -= 1;
    }

    /// Prints on one line if that fits and hides no comment within `span`, and otherwise with breaks.
    pub fn group(&mut self, span: Span, print: impl Fn(&mut Self)) {
        let has_comment =
            self.comments.first().is_some_and(|comment| comment.span.start < span.end);
        if self.flat_limit.is_some() || has_comment {
            return print(self);
        }
        let start = self.out.len();
        self.flat_limit = Some(self.line_start + WIDTH);
        print(self);
        let fits = !self.has_overflowed();
        self.flat_limit = None;
        if !fits {
            self.out.truncate(start);
            print(self);
        }
    }

    /// An attempt at one line stops here, which keeps nested groups linear.
    pub fn has_overflowed(&self) -> bool {
        self.flat_limit.is_some_and(|limit| self.out.len() > limit)
    }

    /// Makes the group that is being tried on one line take breaks instead.
    pub fn insist_on_breaks(&mut self) {
        if let Some(limit) = &mut self.flat_limit {
            *limit = 0;
        }
    }

    pub fn separated<T>(
        &mut self,
        items: &[T],
        separator: &str,
        mut print: impl FnMut(&mut Self, &T),
    ) {
        for (index, item) in items.iter().enumerate() {
            if self.has_overflowed() {
                return;
            }
            self.text_if(index > 0, separator);
            print(self, item);
        }
    }

    /// Items one level in, one a line unless the group fits. `lead` stands before the first if it does.
    pub fn lines<T>(
        &mut self,
        items: &[T],
        lead: &str,
        span: impl Fn(&T) -> Span,
        print: impl Fn(&mut Self, &T),
    ) {
        let mut flat = lead;
        self.indented(|printer| {
            printer.separated(items, ",", |printer, item| {
                printer.line_before(span(item), std::mem::replace(&mut flat, " "));
                print(printer, item);
            });
        });
    }

    /// `(a, b)`, or one item a line.
    pub fn parenthesised<T>(
        &mut self,
        items: &[T],
        span: impl Fn(&T) -> Span,
        print: impl Fn(&mut Self, &T),
    ) {
        self.group(items.last().map_or(Span::NONE, &span), |printer| {
            printer.text("(");
            printer.lines(items, "", &span, &print);
            printer.line_before(Span::NONE, "");
            printer.text(")");
        });
    }

    pub fn name_list(&mut self, names: &[Name]) {
        self.parenthesised(names, |_| Span::NONE, Self::name);
    }

    /// A list after a blank, unless it is empty.
    pub fn optional_name_list(&mut self, names: &[Name]) {
        if !names.is_empty() {
            self.text(" ");
            self.name_list(names);
        }
    }
}
