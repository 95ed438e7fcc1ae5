//! Prints the shell text around a converted script, and keeps the shell's hands off the script.

use terashift_ir::{Converted, Heredoc, Shell, ShellPiece, StatementKind, Text, heredoc};

pub(crate) struct OpenHeredoc {
    /// What the shell is to expand, unless it passes the body on as it is.
    expanded: Option<Vec<Text>>,
    /// The line that ends it.
    tag: String,
    is_backquoted: bool,
}

impl OpenHeredoc {
    /// Appends the shell text of `statement`, and returns the heredoc that it opens.
    pub fn after(statement: &Converted, later: &[Converted], out: &mut String) -> Option<Self> {
        let own = shell(statement)?;
        out.extend(texts(own));
        let expanded = match own.opens.as_ref()? {
            Heredoc::Literal => None,
            Heredoc::Expanding(expansions) => Some(expansions.clone()),
        };
        out.push_str(heredoc::MARK);
        let closing = later.iter().find_map(shell).and_then(|next| texts(next).next());
        let tag =
            closing.and_then(|text| text.lines().next()).unwrap_or_default().trim().to_owned();
        Some(OpenHeredoc { expanded, tag, is_backquoted: own.is_backquoted })
    }

    /// Makes the text from `start` on reach RSQL as it stands.
    pub fn protect(&self, start: usize, is_converted: bool, out: &mut String) {
        let mut plain = out.split_off(start);
        if !self.tag.is_empty() && plain.lines().any(|line| line.trim() == self.tag) {
            let mark = |line: &str| if line.trim() == self.tag { " --\n" } else { "\n" };
            plain = plain.lines().flat_map(|line| [line, mark(line)]).collect();
        }
        if let Some(expanded) = &self.expanded {
            // A value with a line break would run on past a comment that the compiler wrote.
            let comment = if is_converted { "-- terashift " } else { "-- " };
            let lines: Vec<&str> = plain.split_inclusive('\n').collect();
            let mut escaped = String::with_capacity(plain.len());
            for run in
                lines.chunk_by(|one, next| one.starts_with(comment) == next.starts_with(comment))
            {
                let expanded = if run[0].starts_with(comment) { &[][..] } else { expanded };
                heredoc::escape(&run.concat(), expanded, &mut escaped);
            }
            plain = escaped;
        }
        if self.is_backquoted {
            heredoc::escape_in_backquotes(&plain, out);
        } else {
            out.push_str(&plain);
        }
    }
}

fn shell(statement: &Converted) -> Option<&Shell> {
    match &statement.output.first()?.kind {
        StatementKind::Shell(shell) => Some(shell),
        _ => None,
    }
}

fn texts(shell: &Shell) -> impl Iterator<Item = &str> {
    shell.pieces.iter().filter_map(|piece| match piece {
        ShellPiece::Text(text) => Some(text.as_str()),
        ShellPiece::Utility => None,
    })
}
