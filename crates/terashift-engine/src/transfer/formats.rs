//! The bytes of a file that UNLOAD writes.

use std::io::Write;

use datafusion::arrow::array::RecordBatch;
use datafusion::error::DataFusionError;
use datafusion::parquet::arrow::ArrowWriter;
use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;

use super::parameters::Parameters;
use crate::error::{EngineError, Result, sqlstate};
use crate::types::{SqlType, render};

pub fn encode(rows: &RecordBatch, parameters: &Parameters) -> Result<Vec<u8>> {
    if parameters.has("parquet") {
        return Ok(parquet(rows)?);
    }
    let text = Text::new(parameters, rows.num_columns())?.of(rows)?.into_bytes();
    if !parameters.has("gzip") {
        return Ok(text);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    Ok(encoder.write_all(&text).and_then(|()| encoder.finish()).map_err(DataFusionError::from)?)
}

fn parquet(rows: &RecordBatch) -> datafusion::error::Result<Vec<u8>> {
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), None)?;
    writer.write(rows)?;
    Ok(writer.into_inner()?)
}

struct Text<'a> {
    parameters: &'a Parameters,
    delimiter: char,
    widths: Option<Vec<usize>>,
    is_csv: bool,
    adds_quotes: bool,
    escapes: bool,
}

impl<'a> Text<'a> {
    fn new(parameters: &'a Parameters, columns: usize) -> Result<Self> {
        Ok(Self {
            parameters,
            delimiter: parameters.delimiter()?.into(),
            widths: parameters.widths(columns)?,
            is_csv: parameters.has("csv"),
            adds_quotes: parameters.has("addquotes"),
            escapes: parameters.has("escape"),
        })
    }

    fn of(&self, rows: &RecordBatch) -> Result<String> {
        let (schema, null) = (rows.schema(), self.parameters.text("null").unwrap_or(""));
        let mut columns = Vec::new();
        for (field, values) in schema.fields().iter().zip(rows.columns()) {
            let ty = SqlType::from_field(field)?;
            let unloaded = |text: String| match ty {
                SqlType::Boolean => text[..1].to_owned(),
                SqlType::Char { .. } => text.trim_end_matches(' ').to_owned(),
                _ => text,
            };
            columns
                .push(render(values, ty)?.into_iter().map(|cell| cell.map(unloaded)).collect_vec());
        }
        let mut out = String::new();
        if self.parameters.has("header") {
            self.line(schema.fields().iter().map(|field| field.name().as_str()), &mut out)?;
        }
        for row in 0..rows.num_rows() {
            self.line(columns.iter().map(|cells| cells[row].as_deref().unwrap_or(null)), &mut out)?;
        }
        Ok(out)
    }

    fn line<'c>(&self, cells: impl Iterator<Item = &'c str>, out: &mut String) -> Result<()> {
        for (position, cell) in cells.enumerate() {
            match &self.widths {
                Some(widths) => {
                    let padding =
                        widths[position].checked_sub(cell.chars().count()).ok_or_else(|| {
                            let message =
                                format!("a value is wider than FIXEDWIDTH column {}", position + 1);
                            EngineError::rejected(sqlstate::STRING_TOO_LONG, message)
                        })?;
                    out.extend(cell.chars().chain(std::iter::repeat_n(' ', padding)));
                }
                None => {
                    out.extend((position > 0).then_some(self.delimiter));
                    self.field(cell, out);
                }
            }
        }
        out.push('\n');
        Ok(())
    }

    fn field(&self, cell: &str, out: &mut String) {
        let is_special = |c: char| c == self.delimiter || matches!(c, '\n' | '\r');
        let is_quoted =
            self.adds_quotes || (self.is_csv && cell.contains(|c| is_special(c) || c == '"'));
        out.extend(is_quoted.then_some('"'));
        for c in cell.chars() {
            if self.is_csv && c == '"' {
                out.push(c);
            } else if self.escapes
                && (is_special(c) || c == '\\' || (self.adds_quotes && matches!(c, '"' | '\'')))
            {
                out.push('\\');
            }
            out.push(c);
        }
        out.extend(is_quoted.then_some('"'));
    }
}
