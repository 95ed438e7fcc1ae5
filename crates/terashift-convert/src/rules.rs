//! The record of each rule, from which `explain` and the rule reference are written.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::data;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    /// The stem of its file in `conversion-rules/rules/`.
    #[serde(skip)]
    pub topic: &'static str,
    pub title: String,
    pub explanation: String,
    /// What to do about a finding. A rule that never reports one has none.
    pub remedy: Option<String>,
    /// Teradata statements that the example needs and does not show.
    #[serde(default)]
    pub setup: String,
    pub before: String,
    /// Part of what `before` converts to, apart from white space. Absent when there is no output.
    pub after: Option<String>,
    /// The vendor pages that it rests on.
    pub reference: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Topic {
    rule: Vec<Rule>,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let read = |(topic, text)| {
        let file: Topic = toml::from_str(text).expect("embedded rule records are checked by tests");
        file.rule.into_iter().map(move |rule| Rule { topic, ..rule })
    };
    data::files_in("rules").flat_map(read).collect()
});

pub fn rules() -> &'static [Rule] {
    &RULES
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == id)
}
