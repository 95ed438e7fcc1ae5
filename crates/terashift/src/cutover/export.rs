//! The TPT job that exports a table.
//!
//! The query writes every value as the text that COPY reads, escapes and NULL mark included, so that
//! nothing depends on a column's FORMAT or on how TPT quotes.

use itertools::Itertools;
use terashift_ir::DataType;
use terashift_review::ColumnModel;

use super::{Table, teradata_column};

/// Not `\N`, which real text may be. Should a value equal even this, its column's NULL count will not reconcile.
pub(super) const NULL_MARK: &str = "~7f3a~NULL~";
/// OREPLACE returns no more characters than this, and fails rather than cut.
const MAX_REPLACED: u32 = 8000;

/// The expression that gives a column as text, and the most characters that it has.
pub(super) fn as_text(column: &ColumnModel) -> Option<(String, u32)> {
    let value = teradata_column(column);
    let pictured = |picture: &str| (format!("TO_CHAR({value}, '{picture}')"), 40);
    let zone = |is_zoned| if is_zoned { "TZH:TZM" } else { "" };
    Some(match column.source_type {
        DataType::Float => (
            format!("TRIM(CAST(CAST({value} AS FORMAT '-9.99999999999999E+999') AS VARCHAR(30)))"),
            30,
        ),
        data if data.is_numeric() => (format!("TO_CHAR({value})"), 42),
        DataType::Date => pictured("YYYY-MM-DD"),
        DataType::Timestamp { zoned, .. } => {
            pictured(&format!("YYYY-MM-DD HH24:MI:SS.FF6{}", zone(zoned)))
        }
        DataType::Time { zoned, .. } => pictured(&format!("HH24:MI:SS.FF6{}", zone(zoned))),
        DataType::Interval(_) => (format!("TRIM(CAST({value} AS VARCHAR(30)))"), 30),
        // FROM_BYTES reads a signed number, and would drop leading zeros.
        DataType::Byte(length) | DataType::VarByte(length) if length < MAX_REPLACED / 2 => {
            (format!("SUBSTR(FROM_BYTES('01'XB || {value}, 'base16'), 2)"), 2 * length)
        }
        DataType::Char(length) => {
            (escaped(&format!("TRIM(TRAILING FROM {value})")), most_escaped(length))
        }
        DataType::VarChar(length) => (escaped(&value), most_escaped(length)),
        _ => return None,
    })
}

fn most_escaped(length: u32) -> u32 {
    length.saturating_mul(2).min(MAX_REPLACED)
}

fn escaped(text: &str) -> String {
    ["'\\'", "'|'", "CHR(10)", "CHR(13)"].iter().fold(text.to_owned(), |text, special| {
        format!("OREPLACE({text}, {special}, '\\' || {special})")
    })
}

/// One writer for each slice, so that COPY keeps them all busy.
pub(super) fn job(table: &Table, slices: usize) -> String {
    let fields = table
        .model
        .columns
        .iter()
        .filter_map(as_text)
        .map(|(text, length)| (text, length.max(NULL_MARK.len() as u32)))
        .collect_vec();
    let schema = fields
        .iter()
        .enumerate()
        .map(|(number, (_, length))| format!("    f{number} VARCHAR({})", 3 * length))
        .join(",\n");
    let items = fields.iter().map(|(text, length)| {
        format!("        CAST(COALESCE({text}, '{NULL_MARK}') AS VARCHAR({length}) CHARACTER SET UNICODE)")
    });
    let query = format!("SELECT\n{}\n      FROM {};", items.format(",\n"), table.teradata_name())
        .replace('\'', "''");
    let stem = &table.stem;
    format!(
        "USING CHARACTER SET UTF8
DEFINE JOB export_rows
(
  DEFINE SCHEMA text_fields
  (
{schema}
  );

  DEFINE OPERATOR reader TYPE EXPORT SCHEMA text_fields
  ATTRIBUTES
  (
    VARCHAR TdpId = @TdpId,
    VARCHAR UserName = @UserName,
    VARCHAR UserPassword = @UserPassword,
    VARCHAR SelectStmt = '{query}'
  );

  DEFINE OPERATOR writer TYPE DATACONNECTOR CONSUMER SCHEMA *
  ATTRIBUTES
  (
    VARCHAR DirectoryPath = @ExportRoot || '/{stem}',
    VARCHAR FileName = 'part.gz',
    VARCHAR Format = 'Delimited',
    VARCHAR TextDelimiter = '|',
    VARCHAR OpenMode = 'Write'
  );

  APPLY TO OPERATOR (writer[{slices}]) SELECT * FROM OPERATOR (reader);
);
"
    )
}
