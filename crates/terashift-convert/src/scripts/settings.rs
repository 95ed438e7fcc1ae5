//! What a project says of where its jobs run, and where their files lie.

use serde::Deserialize;
use terashift_ir::{Finding, S3Location, Span, format_text};

use crate::Context;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptSettings {
    /// The folder that holds the jobs' data files, such as `s3://bucket/landing`.
    pub s3_prefix: Option<String>,
    /// The role with which COPY and UNLOAD reach it.
    pub iam_role: Option<String>,
    /// The shell command that takes the place of `bteq` and the load utilities.
    pub rsql_command: String,
}

impl Default for ScriptSettings {
    fn default() -> ScriptSettings {
        ScriptSettings { s3_prefix: None, iam_role: None, rsql_command: "rsql -D redshift".into() }
    }
}

/// Where the file at `path` lies in S3: under the prefix, by its own name.
pub(super) fn location(path: &str, span: Span, cx: &mut Context) -> S3Location {
    let ScriptSettings { s3_prefix, iam_role, .. } = &cx.options.scripts;
    let prefix = s3_prefix.as_deref().unwrap_or("s3://{{s3_prefix}}");
    let prefix = prefix.trim_start_matches("s3://").trim_end_matches('/');
    let url = format_text!("s3://{prefix}/{}", file_name(path));
    let iam_role = iam_role.as_deref().unwrap_or("{{iam_role}}").into();
    let consequence = format!("{path} becomes the UTF-8 objects whose names start with {url}");
    cx.report(Finding::note("data-file-location", span, consequence));
    S3Location { url, iam_role }
}

/// A slash inside a placeholder divides nothing.
fn file_name(path: &str) -> &str {
    let mut depth = 0;
    let is_divider = |character| {
        depth += i32::from(matches!(character, '}' | ')'));
        depth -= i32::from(matches!(character, '{' | '('));
        depth == 0 && matches!(character, '/' | '\\')
    };
    path.rfind(is_divider).map_or(path, |divider| &path[divider + 1..])
}

#[cfg(test)]
mod tests {
    use super::file_name;

    #[test]
    fn a_file_is_known_by_its_last_name() {
        assert_eq!(file_name(r"C:\feeds\rates.txt"), "rates.txt");
        assert_eq!(file_name("$IN/rates_${DAY//-/}.txt"), "rates_${DAY//-/}.txt");
        assert_eq!(file_name("rates.txt"), "rates.txt");
    }
}
