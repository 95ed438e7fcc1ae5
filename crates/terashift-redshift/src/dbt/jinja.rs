//! Writes users' text into Jinja so that it stays text.

use terashift_ir::Name;

/// Whether dbt can be given this name. It renders names as templates, more than once, and does not
/// escape them in SQL.
pub fn can_name(name: &Name) -> bool {
    !name.templated && !name.text.contains(|c: char| "{}\"'\\".contains(c) || c.is_control())
}

/// A template that renders as `text`.
pub(super) fn text(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('{', Some('{' | '%' | '#')) => out.push_str("{{ '{' }}"),
            _ => out.push(character),
        }
    }
    out
}

pub(super) fn string(value: &str) -> String {
    format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
}

pub(super) fn list(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let strings: Vec<_> = values.into_iter().map(|value| string(value.as_ref())).collect();
    format!("[{}]", strings.join(", "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_opens_a_tag() {
        assert_eq!(super::text("{a} {{{% {#"), "{a} {{ '{' }}{{ '{' }}{{ '{' }}% {{ '{' }}#");
    }
}
