//! What the shell does to the body of a heredoc whose tag is not quoted.

/// The first line of each heredoc that the compiler writes.
pub const MARK: &str = "-- RSQL, converted by terashift\n";

/// No variable or command substitution is longer, which keeps the search for its end linear.
const MAX_EXPANSION: usize = 2000;

/// Whether a backslash before `character` is the shell's own.
pub fn is_escapable(character: char) -> bool {
    matches!(character, '\\' | '$' | '`' | '\n')
}

/// The variable or command substitution that `text` starts with. One that is never closed is just
/// its opening mark.
pub fn expansion_at(text: &str) -> Option<&str> {
    let bytes = &text.as_bytes()[..text.len().min(MAX_EXPANSION)];
    let nested = |open: u8, close: u8| {
        let mut depth = 0;
        let end = bytes.iter().skip(1).position(|&byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth == 0
        });
        end.map_or(2, |end| end + 2)
    };
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let length = match bytes {
        [b'`', rest @ ..] => rest.iter().position(|&byte| byte == b'`').map_or(1, |end| end + 2),
        [b'$', b'(', ..] => nested(b'(', b')'),
        [b'$', b'{', ..] => nested(b'{', b'}'),
        [b'$', b'[', ..] => nested(b'[', b']'),
        [b'$', b'0'..=b'9' | b'$' | b'?' | b'#' | b'!' | b'*' | b'@' | b'-', ..] => 2,
        [b'$', first, rest @ ..] if is_name(&first) => 2 + rest.iter().take_while(is_name).count(),
        _ => return None,
    };
    Some(&text[..length])
}

/// Everything in `body` that the shell expands, in order.
pub fn expansions(body: &str) -> impl Iterator<Item = &str> {
    let mut rest = body;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(['\\', '$', '`'])?..];
            if let Some(expansion) = expansion_at(rest) {
                rest = &rest[expansion.len()..];
                return Some(expansion);
            }
            let is_escape =
                rest.strip_prefix('\\').is_some_and(|next| next.starts_with(is_escapable));
            rest = &rest[if is_escape { 2 } else { 1 }..];
        }
    })
}

/// `text` without the shell's own backslashes, and with nothing expanded.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|&next| character == '\\' && is_escapable(next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(character)),
        }
    }
    plain
}

/// Appends `text` so that the shell passes it on unchanged, but for the `expanded` parts, which
/// are in order.
pub fn escape(text: &str, expanded: &[crate::Text], out: &mut String) {
    let mut rest = text;
    while let Some(at) = rest.find(['\\', '$', '`']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let is_expanded =
            |found: &&str| expanded.binary_search_by(|own| own.as_str().cmp(found)).is_ok();
        let kept = expansion_at(rest).filter(is_expanded).unwrap_or_else(|| {
            // RSQL's commands stay readable, since a backslash before a letter is not the shell's.
            if !rest.starts_with('\\') || rest[1..].starts_with(is_escapable) {
                out.push('\\');
            }
            &rest[..1]
        });
        out.push_str(kept);
        rest = &rest[kept.len()..];
    }
    out.push_str(rest);
}

/// Appends `text` so that it comes through the backquotes around it unchanged.
pub fn escape_in_backquotes(text: &str, out: &mut String) {
    for (at, character) in text.char_indices() {
        if character == '`' || character == '\\' && text[at + 1..].starts_with(is_escapable) {
            out.push('\\');
        }
        out.push(character);
    }
}
