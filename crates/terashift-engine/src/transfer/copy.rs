//! COPY: which files are read, into which columns, and how many bad rows are borne.

use std::path::{Path, PathBuf};

use datafusion::arrow::array::{ArrayRef, RecordBatch};
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use flate2::read::MultiGzDecoder;
use itertools::Itertools;

use super::Files;
use super::cells::Conversion;
use super::parameters::{Grammar, Parameters, Takes};
use super::records::{Layout, Record};
use crate::catalog::{Column, Relation};
use crate::error::{EngineError, ErrorKind, Result, sqlstate};
use crate::session::batch_of;
use crate::storage::BATCH_ROWS;
use crate::syntax::Tokens;
use crate::types::{CastMode, ColumnBuilder, SqlType, Value, cast_array};
use crate::{Outcome, Session};

const GRAMMAR: Grammar = Grammar {
    parameters: &[
        (
            Takes::Nothing,
            "acceptanydate blanksasnull emptyasnull explicit_ids fillrecord ignoreblanklines removequotes roundec \
             trimblanks truncatecolumns noload ignoreallerrors",
        ),
        (Takes::Text, "dateformat timeformat quote"),
        (Takes::OptionalText, "acceptinvchars"),
        (Takes::Count, "ignoreheader maxerror comprows"),
        (Takes::Switch, "compupdate statupdate"),
        (Takes::Word, "encoding"),
        (Takes::Unsupported, "avro orc shapefile lzop ssh readratio encrypted serializetojson job"),
    ],
    conflicts: &[
        ("csv", "removequotes"),
        ("fixedwidth", "escape"),
        ("maxerror", "ignoreallerrors"),
        (
            "parquet",
            "maxerror ignoreheader removequotes dateformat timeformat emptyasnull blanksasnull truncatecolumns",
        ),
    ],
};

const MAX_ERRORS: usize = 100_000;

impl Session {
    pub(crate) fn copy(&mut self, mut tokens: Tokens) -> Result<Outcome> {
        let name = tokens.object_name()?;
        let listed = if tokens.at("(") { tokens.arguments(Tokens::word)? } else { Vec::new() };
        tokens.expect("from")?;
        let address = tokens.string()?;
        let parameters = Parameters::parse(tokens, &GRAMMAR)?;
        parameters.check_authorization(&address)?;

        let mut writer = self.writer(&name)?;
        let positions =
            target_positions(writer.relation(), &listed, parameters.has("explicit_ids"))?;
        let columns =
            positions.iter().map(|position| writer.relation().columns[*position].clone()).collect();
        let mut load = Load::new(&parameters, columns)?;
        if !self.is_checking() {
            let files = Files(self.options());
            for path in sources(&files, &address, parameters.has("manifest"))? {
                load.file(&files, &path)?;
            }
        }
        if parameters.has("noload") {
            load.batches.clear();
        }
        let rows: usize = load.batches.iter().map(RecordBatch::num_rows).sum();
        writer.append(&positions, load.batches)?;
        writer.finish(self)?;
        self.environment.last_copy_count = rows as i64;
        let skipped =
            (load.errors > 0).then(|| format!("{} record(s) could not be loaded", load.errors));
        Ok(Outcome {
            row_count: Some(rows as u64),
            notices: skipped.into_iter().collect(),
            ..Outcome::done("COPY")
        })
    }
}

fn target_positions(
    table: &Relation,
    listed: &[String],
    has_explicit_ids: bool,
) -> Result<Vec<usize>> {
    let is_loaded = |position: &usize| {
        has_explicit_ids
            || table.columns[*position].identity.is_none_or(|identity| identity.accepts_values)
    };
    if listed.is_empty() {
        return Ok((0..table.columns.len()).filter(is_loaded).collect());
    }
    let positions: Vec<_> = listed.iter().map(|name| table.position(name)).try_collect()?;
    match positions.iter().all(is_loaded) {
        true => Ok(positions),
        false => {
            Err(EngineError::not_in_redshift("an identity column is loaded only with EXPLICIT_IDS"))
        }
    }
}

fn sources(files: &Files, address: &str, is_manifest: bool) -> Result<Vec<PathBuf>> {
    if !is_manifest {
        let found = files.list(address)?;
        return if found.is_empty() {
            Err(failed(format!("nothing exists at {address}")))
        } else {
            Ok(found)
        };
    }
    let invalid = || failed(format!("{address} is not a valid manifest"));
    let manifest: serde_json::Value =
        serde_json::from_slice(&files.read(&files.locate(address)?)?).map_err(|_| invalid())?;
    let mut paths = Vec::new();
    for entry in manifest["entries"].as_array().ok_or_else(invalid)? {
        let path = files.locate(entry["url"].as_str().ok_or_else(invalid)?)?;
        if entry["mandatory"] == true || files.exists(&path)? {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn failed(message: String) -> EngineError {
    EngineError::rejected(sqlstate::INTERNAL_ERROR, message)
}

struct Load<'a> {
    parameters: &'a Parameters,
    columns: Vec<Column>,
    layout: Layout,
    conversion: Conversion<'a>,
    batches: Vec<RecordBatch>,
    errors: usize,
}

impl<'a> Load<'a> {
    fn new(parameters: &'a Parameters, columns: Vec<Column>) -> Result<Self> {
        if parameters.count("maxerror") > MAX_ERRORS {
            return Err(EngineError::syntax(format!("MAXERROR must be at most {MAX_ERRORS}")));
        }
        if parameters.has("quote") && !parameters.has("csv") {
            return Err(EngineError::syntax("QUOTE is valid only with CSV"));
        }
        if let Some(encoding) = parameters.text("encoding").filter(|encoding| *encoding != "utf8") {
            return Err(EngineError::not_modelled(format!("the encoding {encoding}")));
        }
        let (layout, conversion) =
            (Layout::new(parameters, columns.len())?, Conversion::new(parameters)?);
        Ok(Self { parameters, columns, layout, conversion, batches: Vec::new(), errors: 0 })
    }

    fn file(&mut self, files: &Files, path: &Path) -> Result<()> {
        if self.parameters.has("parquet") {
            return self.parquet(files.open(path)?, path);
        }
        let bytes = match self.parameters.has("gzip") {
            true => files.read_all(MultiGzDecoder::new(files.open(path)?), path)?,
            false => files.read(path)?,
        };
        let records =
            self.layout.records(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
        let skips_blanks = self.parameters.has("ignoreblanklines");
        let records = records
            .skip(self.parameters.count("ignoreheader"))
            .filter(|record| !(skips_blanks && record.is_blank()));
        for chunk in &records.chunks(BATCH_ROWS) {
            let mut builders =
                self.columns.iter().map(|column| ColumnBuilder::new(column.ty, 0)).collect_vec();
            for record in chunk {
                match self.row(&record) {
                    Ok(row) => builders
                        .iter_mut()
                        .zip(row)
                        .try_for_each(|(builder, value)| builder.push(value))?,
                    Err(error) if error.kind == ErrorKind::Unsupported => return Err(error),
                    Err(error) => {
                        self.errors += 1;
                        // The load fails when the errors reach MAXERROR, not only when they pass it.
                        if self.errors >= self.parameters.count("maxerror")
                            && !self.parameters.has("ignoreallerrors")
                        {
                            return Err(failed(format!(
                                "load failed at line {} of {}: {error}",
                                record.line,
                                path.display()
                            )));
                        }
                    }
                }
            }
            self.batches
                .push(batch_of(builders.into_iter().map(ColumnBuilder::finish).try_collect()?)?);
        }
        Ok(())
    }

    fn row<'r>(&self, record: &'r Record) -> Result<Vec<Value<'r>>> {
        let fields = record.fields.as_ref().map_err(|fault| failed((*fault).to_owned()))?;
        if fields.len() > self.columns.len() {
            return Err(failed("extra column(s) found".to_owned()));
        }
        if fields.len() < self.columns.len() && !self.parameters.has("fillrecord") {
            return Err(failed("delimiter not found".to_owned()));
        }
        let value = |(position, column): (usize, &Column)| {
            let in_column = |error: EngineError| EngineError {
                message: format!("column {}: {error}", column.name),
                ..error
            };
            self.conversion.value(fields.get(position), column).map_err(in_column)
        };
        self.columns.iter().enumerate().map(value).collect()
    }

    /// Columns match by position.
    fn parquet(&mut self, file: std::fs::File, path: &Path) -> Result<()> {
        let invalid =
            |error: &dyn std::error::Error| failed(format!("{}: {error}", path.display()));
        let reader = ParquetRecordBatchReaderBuilder::try_new(file)
            .and_then(|builder| builder.with_batch_size(BATCH_ROWS).build());
        for batch in reader.map_err(|error| invalid(&error))? {
            let batch = batch.map_err(|error| invalid(&error))?;
            if batch.num_columns() != self.columns.len() {
                return Err(failed(format!(
                    "{} has {} columns, not {}",
                    path.display(),
                    batch.num_columns(),
                    self.columns.len()
                )));
            }
            let converted = |(values, column): (&ArrayRef, &Column)| {
                let from = SqlType::from_arrow(values.data_type())?;
                from.common(column.ty.with_collation(from.collation()))?;
                cast_array(values, from, column.ty, CastMode::Assignment)
            };
            self.batches.push(batch_of(
                batch.columns().iter().zip(&self.columns).map(converted).try_collect()?,
            )?);
        }
        Ok(())
    }
}
