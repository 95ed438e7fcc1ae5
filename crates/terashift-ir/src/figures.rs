//! Large counts as people read them.

/// To two or three digits, so that a refreshed inventory seldom changes the text.
pub fn number(count: f64) -> String {
    match count {
        ..10_000.0 => format!("{count:.0}"),
        _ => scaled(count, &["", " thousand", " million", " billion", " trillion"]),
    }
}

pub fn bytes(count: f64) -> String {
    scaled(count, &[" B", " kB", " MB", " GB", " TB", " PB", " EB"])
}

fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let digits = format!("{value:.*}", usize::from(value.abs() < 10.0));
    format!("{}{}", digits.trim_end_matches(".0"), units[unit])
}
