//! Tells whether two systems printed the same number.

/// Relative. Teradata prints 15 digits of a FLOAT, and adds them up in another order.
const FLOAT_TOLERANCE: f64 = 1e-9;

pub fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= FLOAT_TOLERANCE * a.abs().max(b.abs())
}

/// One spelling for each exact number, with all of its digits.
pub fn plain_number(text: &str) -> String {
    if text.contains(['e', 'E']) {
        return text.parse::<f64>().map_or_else(|_| text.to_owned(), |number| number.to_string());
    }
    let digits = without_zero_fraction(text).trim_start_matches(['-', '+']).trim_start_matches('0');
    let sign = if text.starts_with('-') && !digits.is_empty() { "-" } else { "" };
    format!("{sign}{}{digits}", if digits.is_empty() || digits.starts_with('.') { "0" } else { "" })
}

pub fn without_zero_fraction(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}
