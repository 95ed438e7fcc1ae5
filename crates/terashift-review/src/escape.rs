//! Keeps names and SQL from the source text wherever they are shown.

/// For one line or table cell.
pub(crate) fn markdown(text: &str) -> String {
    let escape = |c: char| {
        ["\\`*_[]<>|&~$#@!".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })]
    };
    text.chars().flat_map(escape).flatten().collect()
}

/// A code block whose fence is longer than any inside it.
pub(crate) fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{code}\n{fence}\n")
}

/// Without the control characters that could drive the terminal.
pub(crate) fn terminal(line: &str) -> String {
    line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
