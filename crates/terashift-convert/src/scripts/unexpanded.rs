//! A conversion can bring a name from another file into a heredoc: the table behind a view, or a
//! folder's default database. The shell expands nothing new, so a variable in it would stay unfilled.

use terashift_ir::{
    Converted, Finding, Heredoc, ObjectName, RelationRef, StatementKind, Text, Visitor, Walk,
    heredoc,
};

/// `script` is the shell text that opens a heredoc, followed by its statements.
pub(super) fn report(script: &mut [Converted]) {
    let Some((opening, body)) = script.split_first_mut() else { return };
    let Some(StatementKind::Shell(shell)) = opening.output.first().map(|own| &own.kind) else {
        return;
    };
    let Some(Heredoc::Expanding(expanded)) = &shell.opens else { return };
    for statement in body {
        let mut search = Search { expanded, found: None };
        statement.output.walk(&mut search);
        if let Some(name) = search.found {
            let consequence =
                format!("this now names {name}, whose variable the heredoc did not expand before");
            statement.findings.push(Finding::review(
                "unexpanded-name",
                statement.span,
                consequence,
            ));
        }
    }
}

struct Search<'a> {
    expanded: &'a [Text],
    found: Option<ObjectName>,
}

impl Visitor for Search<'_> {
    fn relation(&mut self, relation: &RelationRef) {
        let name = &relation.name;
        let parts = name.database.iter().chain([&name.name]).filter(|part| part.templated);
        let mut variables = parts.flat_map(|part| heredoc::expansions(part.as_str()));
        if variables.any(|variable| !self.expanded.iter().any(|own| own == variable)) {
            self.found = Some(name.clone());
        }
    }
}
