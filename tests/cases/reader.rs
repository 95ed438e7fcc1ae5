//! Reads the case files beside it. Test crates include it with `#[path]`.

use std::path::Path;

pub struct Case {
    /// The file's stem and the case's own name, such as `dates/leap-day`.
    pub name: String,
    pub sql: String,
    pub expected: Expected,
}

#[derive(Debug)]
pub enum Expected {
    /// The last statement is refused, and no earlier one.
    Error,
    /// The last result set.
    Rows(Vec<Vec<String>>),
}

/// Every case in a folder of `tests/cases`, or those whose name contains the environment variable `CASE`.
pub fn cases(folder: &str) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases").join(folder);
    let filter = std::env::var("CASE").unwrap_or_default();
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut cases = Vec::new();
    for file in
        files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "sql"))
    {
        let text = format!("\n{}", std::fs::read_to_string(file).unwrap());
        let stem = file.file_stem().unwrap().to_string_lossy();
        cases.extend(text.split("\n-- case: ").skip(1).map(|text| Case::read(&stem, text)));
    }
    cases.retain(|case| case.name.contains(&filter));
    assert!(!cases.is_empty(), "no case in {} matches {filter:?}", folder.display());
    cases
}

impl Case {
    fn read(stem: &str, text: &str) -> Self {
        let (name, rest) = text.split_once('\n').unwrap();
        let name = format!("{stem}/{}", name.trim());
        let (sql, expectation) =
            rest.split_once("\n-- expect:").unwrap_or_else(|| panic!("{name} expects nothing"));
        let mut lines = expectation.lines();
        let row = |line: &str| {
            Some(line.strip_prefix("--")?.split('|').map(|cell| cell.trim().to_owned()).collect())
        };
        let expected = match lines.next().map(str::trim) {
            Some("error") => Expected::Error,
            _ => Expected::Rows(lines.map_while(row).collect()),
        };
        Self { name, sql: format!("{sql}\n"), expected }
    }
}

impl Expected {
    /// Cells are trimmed, and numbers compared by value.
    pub fn matches(&self, rows: &[Vec<Option<String>>]) -> bool {
        let Self::Rows(expected) = self else { return false };
        let same_row = |(expected, row): (&Vec<String>, &Vec<Option<String>>)| {
            let cells = row.iter().map(|cell| canonical(cell.as_deref().unwrap_or("NULL")));
            cells.eq(expected.iter().map(|cell| canonical(cell)))
        };
        expected.len() == rows.len() && expected.iter().zip(rows).all(same_row)
    }
}

/// Drops the zeros that end a fraction.
fn canonical(cell: &str) -> &str {
    let cell = cell.trim();
    let is_fraction =
        cell.contains('.') && !cell.contains(['e', 'E']) && cell.parse::<f64>().is_ok();
    if is_fraction { cell.trim_end_matches('0').trim_end_matches('.') } else { cell }
}
