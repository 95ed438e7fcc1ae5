//! UNLOAD: how a query's rows are divided among files, and what the files are called.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, UInt32Array};
use datafusion::arrow::compute::{concat_batches, take_record_batch};
use datafusion::arrow::datatypes::Schema;
use datafusion::sql::sqlparser::ast::{Query, SetExpr};
use itertools::Itertools;
use serde_json::json;

use super::files::{Files, failure};
use super::formats;
use super::parameters::{Grammar, Parameters, Takes};
use crate::error::{EngineError, Result, sqlstate};
use crate::query::Output;
use crate::session::Fetched;
use crate::syntax::{self, Tokens};
use crate::types::{SqlType, render};
use crate::{Outcome, Session};

const GRAMMAR: Grammar = Grammar {
    parameters: &[
        (Takes::Nothing, "header addquotes allowoverwrite cleanpath verbose include"),
        (Takes::Text, "extension kms_key_id"),
        (Takes::Switch, "parallel encrypted"),
        (Takes::Size, "maxfilesize rowgroupsize"),
        (Takes::Columns, "partition"),
    ],
    conflicts: &[
        ("addquotes", "csv parquet"),
        ("header", "fixedwidth parquet"),
        ("cleanpath", "allowoverwrite"),
    ],
};

/// One file to write.
struct Part {
    address: String,
    rows: usize,
    bytes: Vec<u8>,
}

impl Session {
    pub(crate) fn unload(&mut self, mut tokens: Tokens) -> Result<Outcome> {
        tokens.expect("(")?;
        let query = syntax::parse_query(&tokens.string()?)?;
        tokens.expect(") to")?;
        let mut prefix = tokens.string()?;
        let parameters = Parameters::parse(tokens, &GRAMMAR)?;
        parameters.check_authorization(&prefix)?;
        if is_limited(&query) {
            return Err(EngineError::not_in_redshift(
                "LIMIT is not supported in the outer query of UNLOAD",
            ));
        }
        if parameters.has("partition") && !prefix.ends_with('/') {
            prefix.push('/');
        }
        let rows = whole(self.fetch(&query, &[], None)?)?;
        let mut parts = Vec::new();
        let folders = partitions(&rows, &parameters)?;
        for (folder, rows) in &folders {
            parts.extend(self.parts(&format!("{prefix}{folder}"), rows, &parameters)?);
        }
        if parameters.has("manifest") {
            parts.push(Part {
                address: format!("{prefix}manifest"),
                rows: 0,
                bytes: manifest(&parts),
            });
        }
        if !self.is_checking() {
            let files = Files(self.options());
            for folder in folders.keys() {
                make_room(&files, &format!("{prefix}{folder}"), &parameters)?;
            }
            for Part { address, bytes, .. } in &parts {
                let path = files.locate(address)?;
                files.create(&path)?.write_all(bytes).map_err(|error| failure(&path, &error))?;
            }
        }
        self.environment.last_unload_count = rows.num_rows() as i64;
        Ok(Outcome { row_count: Some(rows.num_rows() as u64), ..Outcome::done("UNLOAD") })
    }

    /// Each slice writes a run of the rows, so that the files in order of name keep the query's order.
    fn parts(
        &self,
        prefix: &str,
        rows: &RecordBatch,
        parameters: &Parameters,
    ) -> Result<Vec<Part>> {
        let is_parallel = parameters.text("parallel") != Some("off");
        let slices = if is_parallel { self.options().cluster.slices() } else { 1 };
        let extension = match parameters.text("extension") {
            Some(extension) => format!(".{}", extension.trim_start_matches('.')),
            None if parameters.has("parquet") => ".parquet".to_owned(),
            None if parameters.has("gzip") => ".gz".to_owned(),
            None => String::new(),
        };
        let (total, run) = (rows.num_rows(), rows.num_rows().div_ceil(slices).max(1));
        let part = |(slice, first): (usize, usize)| {
            let number = if is_parallel { format!("{slice:04}_part_00") } else { "000".to_owned() };
            let rows = rows.slice(first, run.min(total - first));
            let bytes = formats::encode(&rows, parameters)?;
            Ok(Part {
                address: format!("{prefix}{number}{extension}"),
                rows: rows.num_rows(),
                bytes,
            })
        };
        (0..total.max(1)).step_by(run).enumerate().map(part).collect()
    }
}

fn is_limited(query: &Query) -> bool {
    query.limit_clause.is_some()
        || matches!(query.body.as_ref(), SetExpr::Select(select) if select.top.is_some())
}

/// One batch, whose fields have the result's own names and types.
fn whole(Fetched { columns, batches, .. }: Fetched) -> Result<RecordBatch> {
    let fields = columns.iter().map(|Output { name, ty }| ty.to_field(name, true)).collect_vec();
    Ok(concat_batches(&Arc::new(Schema::new(fields)), &batches)?)
}

/// The rows of each Hive-style folder, such as `year=2030/`.
fn partitions(
    rows: &RecordBatch,
    parameters: &Parameters,
) -> Result<BTreeMap<String, RecordBatch>> {
    let names = parameters.values("partition");
    if names.is_empty() {
        return Ok(BTreeMap::from([(String::new(), rows.clone())]));
    }
    let schema = rows.schema();
    let mut folders = vec![String::new(); rows.num_rows()];
    for name in names {
        let missing = || {
            EngineError::rejected(
                sqlstate::UNDEFINED_COLUMN,
                format!("partition column \"{name}\" is not selected"),
            )
        };
        let (position, field) = schema.column_with_name(name).ok_or_else(missing)?;
        for (folder, value) in
            folders.iter_mut().zip(render(rows.column(position), SqlType::from_field(field)?)?)
        {
            let value = value.as_deref().map_or("__HIVE_DEFAULT_PARTITION__", str::trim_end);
            folder.extend([&escaped(name), "=", &escaped(value), "/"]);
        }
    }
    let is_kept = |position: &usize| {
        parameters.has("include") || !names.contains(schema.field(*position).name())
    };
    let kept = (0..rows.num_columns()).filter(is_kept).collect_vec();
    if kept.is_empty() {
        return Err(EngineError::not_in_redshift("PARTITION BY leaves no column to unload"));
    }
    let rows = rows.project(&kept)?;
    let groups = folders.into_iter().zip(0_u32..).into_group_map().into_iter();
    groups
        .map(|(folder, indices)| {
            Ok((folder, take_record_batch(&rows, &UInt32Array::from(indices))?))
        })
        .collect()
}

/// Keeps a value from being read as more than one folder's name.
fn escaped(text: &str) -> String {
    let piece = |c: char| match c {
        '%' | '/' | '\\' | '=' | ':' | ..' ' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(piece).collect()
}

fn manifest(parts: &[Part]) -> Vec<u8> {
    let entry = |part: &Part| json!({"url": part.address, "meta": {"content_length": part.bytes.len(), "record_count": part.rows}});
    format!("{:#}\n", json!({"entries": parts.iter().map(entry).collect_vec()})).into_bytes()
}

/// Only files of the bucket's folder are ever removed.
fn make_room(files: &Files, prefix: &str, parameters: &Parameters) -> Result<()> {
    if parameters.has("cleanpath") && !prefix.contains("://") {
        return Err(EngineError::not_modelled("CLEANPATH on a local path"));
    }
    if parameters.has("allowoverwrite") {
        return Ok(());
    }
    let existing = files.list_for_writing(prefix)?;
    if parameters.has("cleanpath") {
        return existing.iter().try_for_each(|path| files.remove(path));
    }
    match existing.is_empty() {
        true => Ok(()),
        false => Err(EngineError::rejected(
            sqlstate::INTERNAL_ERROR,
            format!(
                "the unload destination {prefix} is not empty: use ALLOWOVERWRITE or another prefix"
            ),
        )),
    }
}
