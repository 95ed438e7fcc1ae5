//! What a stage has to tell the user about a statement, and the status that follows from it.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Note,
    Review,
    Manual,
    Error,
}

/// Where a statement ends up. Every statement has exactly one, set by its worst finding.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Ready,
    Review,
    Manual,
    Unparsed,
}

impl Status {
    pub fn of(findings: &[Finding]) -> Status {
        match findings.iter().map(|finding| finding.severity).max() {
            None | Some(Severity::Note) => Status::Ready,
            Some(Severity::Review) => Status::Review,
            Some(Severity::Manual) => Status::Manual,
            Some(Severity::Error) => Status::Unparsed,
        }
    }

    /// Whether the statement has Redshift output, and is not just kept as a comment.
    pub fn is_converted(self) -> bool {
        self <= Status::Review
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The id of a record in `conversion-rules/rules/`.
    pub rule: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// What happens here, and on which inputs.
    pub consequence: String,
    /// Advice particular to this place. Without it, the rule's record gives the remedy.
    pub remedy: Option<String>,
}

impl Finding {
    /// Results are the same, but the reader should know.
    pub fn note(rule: &'static str, span: Span, consequence: impl Into<String>) -> Finding {
        Finding::new(Severity::Note, rule, span, consequence.into())
    }

    /// The output runs, but differs in a stated case.
    pub fn review(rule: &'static str, span: Span, consequence: impl Into<String>) -> Finding {
        Finding::new(Severity::Review, rule, span, consequence.into())
    }

    /// Understood, but there is no output: a person must act.
    pub fn manual(rule: &'static str, span: Span, consequence: impl Into<String>) -> Finding {
        Finding::new(Severity::Manual, rule, span, consequence.into())
    }

    /// Not understood.
    pub fn error(rule: &'static str, span: Span, consequence: impl Into<String>) -> Finding {
        Finding::new(Severity::Error, rule, span, consequence.into())
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Finding {
        Finding { remedy: Some(remedy.into()), ..self }
    }

    fn new(severity: Severity, rule: &'static str, span: Span, consequence: String) -> Finding {
        Finding { rule, severity, span, consequence, remedy: None }
    }
}
