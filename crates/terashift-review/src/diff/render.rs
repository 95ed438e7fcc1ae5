//! A diff for a terminal, a pull request and a browser.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::{Action, Change, Diff};
use crate::escape;

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_COMMENT_BYTES: usize = 60_000;
const MAX_COMMENT_BODY_LINES: usize = 40;

impl Diff<'_> {
    /// Such as `2 changed (1 alter, 1 rebuild), 38 unchanged`.
    pub fn headline(&self) -> String {
        let actions = self.changes.iter().map(|change| change.action).sorted().dedup_with_count();
        match self.changes.len() {
            0 => format!("No change in {} objects.", self.unchanged),
            count => format!(
                "{count} changed ({}), {} unchanged.",
                actions.map(|(count, action)| format!("{count} {action}")).join(", "),
                self.unchanged
            ),
        }
    }

    /// With ANSI colours.
    pub fn to_terminal(&self) -> String {
        let colour = |colour: AnsiColor| colour.on_default();
        let mut out = String::new();
        for change in &self.changes {
            let style = colour(match change.action {
                Action::Create => AnsiColor::Green,
                Action::Alter | Action::Review => AnsiColor::Yellow,
                Action::Rebuild | Action::Drop => AnsiColor::Red,
            })
            .bold();
            let _ = writeln!(
                out,
                "{style}{}{style:#} {} {}",
                change.action,
                change.kind,
                escape::terminal(change.name)
            );
            out.extend(change.facts().map(|fact| format!("    {}\n", escape::terminal(&fact))));
            for line in change.body.lines() {
                let style = match line.as_bytes().first() {
                    Some(b'+') => colour(AnsiColor::Green),
                    Some(b'-') => colour(AnsiColor::Red),
                    _ => Style::new(),
                };
                let _ = writeln!(out, "    {style}{}{style:#}", escape::terminal(line));
            }
            out.push('\n');
        }
        out + &self.headline() + "\n"
    }

    /// Sized for a pull-request comment: what is hardest to undo comes first, and the rest is counted.
    pub fn to_markdown(&self) -> String {
        let mut out = format!("## Redshift changes\n\n{}\n", self.headline());
        let changes = self
            .changes
            .iter()
            .sorted_by_key(|change| !matches!(change.action, Action::Rebuild | Action::Drop));
        for (shown, change) in changes.enumerate() {
            let mut section = format!(
                "\n### {} {} {}\n\n",
                change.action,
                change.kind,
                escape::markdown(change.name)
            );
            section.extend(
                change
                    .facts()
                    .take(MAX_COMMENT_BODY_LINES)
                    .map(|fact| format!("- {}\n", escape::markdown(&fact))),
            );
            if !change.body.is_empty() {
                let more = change.body.lines().nth(MAX_COMMENT_BODY_LINES).map(|_| "…");
                section += &format!(
                    "\n{}",
                    escape::fenced(
                        "diff",
                        &change.body.lines().take(MAX_COMMENT_BODY_LINES).chain(more).join("\n")
                    )
                );
            }
            if out.len() + section.len() > MAX_COMMENT_BYTES {
                return out
                    + &format!(
                        "\n{} more do not fit here; `--format html` shows all.\n",
                        self.changes.len() - shown
                    );
            }
            out += &section;
        }
        out
    }

    pub fn to_html(&self) -> String {
        let changes = self.changes.iter().map(|change| {
            let facts = change.facts().collect_vec();
            serde_json::json!({"action": change.action, "kind": change.kind.to_string(), "name": change.name, "facts": facts, "body": change.body})
        });
        let page =
            serde_json::json!({"headline": self.headline(), "changes": changes.collect_vec()});
        let rendered = minijinja::Environment::new().render_named_str(
            "diff.html",
            include_str!("diff.html"),
            minijinja::value::Serde(page),
        );
        rendered.expect("the embedded template is checked by tests")
    }
}

impl Change<'_> {
    fn facts(&self) -> impl Iterator<Item = String> {
        let listed =
            |label: &str, items: String| (!items.is_empty()).then(|| format!("{label}: {items}"));
        self.details.iter().cloned().chain(
            [
                listed("not in place, because", self.rebuilt_because.join("; ")),
                listed("check", self.warnings.join("; ")),
                listed("cause", self.causes.join(", ")),
                listed("dependants", self.dependants.join(", ")),
            ]
            .into_iter()
            .flatten(),
        )
    }
}
