//! Parses a heredoc as the utility receives it from the shell.

use std::ops::Range;

use terashift_ir::{
    Children, Command, Expr, ExprKind, Finding, Heredoc, Literal, Statement, StatementKind, Text,
    VisitorMut, Walk, heredoc,
};

use crate::{ParseOptions, script};

/// Whether `body` is a job from logon to logoff, whichever command it is given to.
pub(super) fn is_whole_job(body: &str) -> bool {
    let has_line = |starts: &[&str]| {
        body.lines().map(str::trim_start).any(|line| {
            let starts_with = |word: &&str| {
                line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            };
            starts.iter().any(starts_with)
        })
    };
    has_line(&["DEFINE JOB"])
        || has_line(&[".LOGON", "LOGON ", ".RUN "])
            && has_line(&[".QUIT", ".EXIT", ".LOGOFF", "LOGOFF"])
}

pub(super) fn parse(
    source: &str,
    range: Range<usize>,
    expands: bool,
    options: &ParseOptions,
) -> (Heredoc, Vec<Statement>) {
    if !expands {
        return (Heredoc::Literal, script::parse(source, range, options));
    }
    let mut options = options.clone();
    options.placeholders.push(("`".to_owned(), "`".to_owned()));
    let mut statements = script::parse(source, range.clone(), &options);
    let body = &source[range];
    let mut expansions: Vec<Text> = heredoc::expansions(body).map(Text::from).collect();
    expansions.sort();
    expansions.dedup();
    for statement in &mut statements {
        check_expansions(source, statement, &expansions);
        if body.contains('\\') {
            statement.walk_mut(&mut Unescape);
        }
    }
    (Heredoc::Expanding(expansions), statements)
}

/// The printer knows the source's expansions by their text, so the same text must not also be
/// needed as it stands.
fn check_expansions(source: &str, statement: &mut Statement, expansions: &[Text]) {
    let text = &source[statement.span.range()];
    let is_routine = matches!(statement.kind, StatementKind::CreateRoutine(_));
    let mut escaped = text.match_indices("\\$").filter_map(|(at, _)| {
        heredoc::expansion_at(&text[at + 1..]).filter(|_| !text[..at].ends_with('\\'))
    });
    let is_expanded =
        |text: &str| expansions.binary_search_by(|own| own.as_str().cmp(text)).is_ok();
    let clash = escaped
        .find(|text| is_expanded(text))
        .or_else(|| ["$$", "$1"].into_iter().find(|text| is_routine && is_expanded(text)));
    if let Some(clash) = clash {
        statement.findings.push(Finding::manual(
            "shell-expansion-clash",
            statement.span,
            format!("This statement needs {clash} as it stands, and the heredoc also expands it."),
        ));
    }
}

/// Inside backquotes the shell reads backslashes twice, and statements are read with them once.
pub(super) fn check_escapes(source: &str, statement: &mut Statement) {
    let text = &source[statement.span.range()];
    if heredoc::unescape(text) != text {
        let consequence = "Inside backquotes, the backslashes of this statement are read twice.";
        let finding = Finding::manual("shell-expansion-clash", statement.span, consequence);
        statement.findings.push(finding.with_remedy("Write the backquotes as $( )."));
    }
}

/// Takes the shell's backslashes out of the text that statements hold.
struct Unescape;

impl VisitorMut for Unescape {
    fn statement(&mut self, statement: &mut Statement) {
        let text = match &mut statement.kind {
            StatementKind::CommentOn(comment) => comment.text.as_mut(),
            StatementKind::Command(command) => text_of(command),
            _ => None,
        };
        text.into_iter().for_each(unescape);
        statement.walk_children_mut(self);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Literal(Literal::String(text)) => unescape(text),
            _ => expr.walk_children_mut(self),
        }
    }
}

fn text_of(command: &mut Command) -> Option<&mut Text> {
    match command {
        Command::Os(text) | Command::Remark(text) => Some(text),
        Command::Run { file, .. } | Command::ExportTo { file, .. } => Some(file),
        Command::If { then: terashift_ir::Branch::Command(command), .. } => text_of(command),
        _ => None,
    }
}

fn unescape(text: &mut Text) {
    *text = heredoc::unescape(text).into();
}
