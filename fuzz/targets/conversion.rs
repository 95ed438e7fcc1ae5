//! Any bytes go through the whole compiler, in memory.

#![no_main]

use std::sync::LazyLock;

use terashift::{Project, Request};

static PROJECT: LazyLock<Project> =
    LazyLock::new(|| Project::open(Request::default()).expect("there is nothing to read"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(script) = PROJECT.convert_script("script.sql", bytes) {
        script.conversion.summary();
    }
});
