//! The record of each rule, from which `explain` and the rule reference are written.

use std::sync::{LazyLock, OnceLock};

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

/// A record that is read when it is first needed, since a conversion needs few.
struct Section {
    topic: &'static str,
    text: &'static str,
    rule: OnceLock<Rule>,
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let sections = |(topic, file): (_, &'static str)| {
        let section = move |text: &'static str| Section {
            topic,
            text: text.trim_start(),
            rule: OnceLock::new(),
        };
        file.split("[[rule]]").skip(1).map(section)
    };
    data::files_in("rules").flat_map(sections).collect()
});

impl Section {
    fn rule(&self) -> &Rule {
        self.rule.get_or_init(|| Rule {
            topic: self.topic,
            ..toml::from_str(self.text).expect("embedded rule records are checked by tests")
        })
    }
}

pub fn rules() -> Vec<&'static Rule> {
    SECTIONS.iter().map(Section::rule).collect()
}

/// A record's first line gives its id.
pub fn rule(id: &str) -> Option<&'static Rule> {
    let first_line = format!("id = \"{id}\"");
    SECTIONS.iter().find(|section| section.text.starts_with(&first_line)).map(Section::rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_is_found_by_its_id() {
        for record in rules() {
            assert_eq!(rule(&record.id).map(|found| &found.title), Some(&record.title));
        }
    }
}
