//! Any text splits into statements whose spans are parts of it, in order.

#![no_main]

use terashift_teradata::{ParseOptions, is_teradata, parse_script, redact_secrets};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    is_teradata("script", &text);
    let text = redact_secrets(&text);
    let mut last_start = 0;
    for statement in parse_script(&text, &ParseOptions::default()) {
        let range = statement.span.range();
        assert!(last_start <= range.start, "{range:?} is out of order");
        assert!(text.get(range.clone()).is_some(), "{range:?} is no part of the text");
        last_start = range.start;
    }
});
