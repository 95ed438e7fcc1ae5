//! The project's settings, as far as they shape reading.

#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// Opening and closing delimiters of placeholders, beyond the built-in styles. With an empty
    /// closing delimiter, the placeholder ends with the name after the opening one.
    pub placeholders: Vec<(String, String)>,
}
