//! Any text is lowered or refused, as a statement and as an expression.

#![no_main]

use terashift_teradata::{parse_expression, parse_statement};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for refusal in [parse_statement(&text).err(), parse_expression(&text).err()].iter().flatten() {
        assert!(text.get(refusal.span.range()).is_some(), "{refusal:?} is no part of the text");
    }
});
