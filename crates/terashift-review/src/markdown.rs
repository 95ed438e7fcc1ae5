//! `migration_report.md`.

use std::fmt::Write;

use crate::escape::markdown as escaped;
use crate::{Manifest, Summary};

pub fn migration_report(manifest: &Manifest) -> String {
    let summary = Summary::of(manifest);
    let mut out = String::from(
        "# Migration report\n\n| | Total | Ready | Review | Manual | Unparsed |\n|---|--:|--:|--:|--:|--:|\n",
    );
    for (label, counts) in [("Objects", summary.objects), ("Statements", summary.statements)] {
        let crate::StatusCounts { total, ready, review, manual, unparsed } = counts;
        let _ = writeln!(out, "| {label} | {total} | {ready} | {review} | {manual} | {unparsed} |");
    }
    out.push_str("\n## Findings\n\n| Where | Severity | Rule | Consequence |\n|---|---|---|---|\n");
    for (file, finding) in manifest.findings() {
        let (path, consequence) = (escaped(&file.path), escaped(&finding.consequence));
        let _ = writeln!(
            out,
            "| {path}:{} | {} | {} | {consequence} |",
            finding.line, finding.severity, finding.rule
        );
    }
    out
}
