//! The team's own files of rows, each named after a table or view.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use terashift_engine::{Engine, Session, SqlType};
use terashift_ir::ObjectKind;
use terashift_review::{Level, Manifest, Verdict};

use super::failure;
use super::stand_ins::StandIns;
use crate::exports::{Grid, ValueKind};
use crate::{Error, Result, sources};

/// A workbook is listed so that it is refused, and not passed over.
const EXTENSIONS: [&str; 8] = ["csv", "tsv", "txt", "dat", "rpt", "parquet", "xlsx", "xls"];

pub(super) type Row = Vec<Option<String>>;

pub(super) struct Sample {
    pub object: usize,
    pub path: PathBuf,
}

/// A file's rows in SQL's notation, with the columns of the table or view that it has.
pub(super) struct SampleRows {
    pub columns: Vec<usize>,
    pub rows: Vec<Row>,
    pub marks_nulls: bool,
}

/// `DATABASE.NAME.csv`, `DATABASE/NAME.csv`, or `NAME.csv` where one database has that name.
pub(super) fn find(folder: &Path, manifest: &Manifest) -> Result<Vec<Sample>> {
    std::fs::read_dir(folder).map_err(Error::io("read", folder))?;
    let names = manifest.objects.iter().enumerate().flat_map(|(id, object)| {
        let bare = object.name.rsplit('.').next().unwrap_or_default();
        [&object.name, &object.target, bare]
            .map(str::to_lowercase)
            .into_iter()
            .unique()
            .map(move |name| (name, id))
    });
    let ids = names.into_group_map();
    let files = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_path(Path::cmp)
        .build()
        .flatten();
    let holds_rows = |path: &PathBuf| {
        path.is_file()
            && path
                .extension()
                .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    };
    let sample = |path: PathBuf| {
        let name = sources::slashed(&path.strip_prefix(folder).unwrap_or(&path).with_extension(""))
            .replace('/', ".")
            .to_lowercase();
        let problem = match ids.get(&name).map(Vec::as_slice) {
            _ if path
                .extension()
                .is_some_and(|own| own.to_string_lossy().to_lowercase().starts_with("xls")) =>
            {
                "is a workbook; save it as CSV"
            }
            Some(&[object]) => return Ok(Sample { object, path }),
            Some(_) => "could be for several objects; name it DATABASE.NAME",
            None => "is named after no table or view of the conversion",
        };
        Err(Error::Refused(format!("{} {problem}", path.display())))
    };
    let is_notes =
        |path: &PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    let samples: Vec<_> = files
        .map(ignore::DirEntry::into_path)
        .filter(|path| holds_rows(path) && !is_notes(path))
        .map(sample)
        .try_collect()?;
    if samples.is_empty() {
        return Err(Error::Refused(format!(
            "{} holds no CSV, text or Parquet file",
            folder.display()
        )));
    }
    Ok(samples)
}

/// Returns a copy of the database with the samples in it.
pub(super) fn load(
    samples: &[Sample],
    empty: &Engine,
    manifest: &Manifest,
    stand_ins: &StandIns,
    verdicts: &mut [Verdict],
) -> Result<Engine> {
    let engine = empty.fork();
    for sample in samples {
        let (object, verdict) = (&manifest.objects[sample.object], &mut verdicts[sample.object]);
        if object.kind != ObjectKind::Table {
            return Err(Error::Refused(format!(
                "{} is named after a {}, which holds no rows",
                sample.path.display(),
                object.kind
            )));
        }
        if verdict.level.is_passed() {
            *verdict = match sample.load(&mut engine.session(), &stand_ins.name(&object.target))? {
                Ok(()) => Level::ExecutedWithRows.into(),
                Err(error) => Verdict {
                    reason: Some(format!("{} does not load: {error}", sample.path.display())),
                    ..failure(&error)
                },
            };
        }
    }
    Ok(engine)
}

impl Sample {
    pub fn read(&self, columns: &[(String, SqlType)]) -> Result<SampleRows> {
        let position =
            |name: &str| columns.iter().position(|(own, _)| own.eq_ignore_ascii_case(name));
        let mut grid =
            if self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("parquet")) {
                let result = terashift_engine::read_parquet(&self.path)
                    .map_err(|error| Error::Refused(error.message))?;
                let header = result.columns.into_iter().map(|column| column.name).collect();
                Grid {
                    path: self.path.clone(),
                    header,
                    rows: (1..).zip(result.rows).collect(),
                    marks_nulls: true,
                }
            } else {
                Grid::read(&self.path, |name| position(name).is_some())?
            };
        // A TITLE, or BTEQ's width, may change a heading; its place then says which column it is.
        let by_place = |own: usize| {
            (grid.header.len() == columns.len() && grid.position(&columns[own].0).is_none())
                .then_some(own)
        };
        let found = grid
            .header
            .iter()
            .enumerate()
            .map(|(own, name)| position(name).or_else(|| by_place(own)).ok_or(name));
        let found: Vec<_> = found
            .try_collect()
            .map_err(|name| grid.error(1, format!("there is no column `{name}`")))?;
        if let Some(&twice) = found.iter().duplicates().next() {
            return Err(grid.error(1, format!("the header names `{}` twice", columns[twice].0)));
        }
        grid.normalize(&found.iter().map(|&column| kind_of(columns[column].1)).collect_vec())?;
        Ok(SampleRows {
            columns: found,
            marks_nulls: grid.marks_nulls,
            rows: grid.rows.into_iter().map(|(_, cells)| cells).collect(),
        })
    }

    /// Columns that the file lacks are NULL. The inner error is the engine's refusal of the rows.
    fn load(
        &self,
        session: &mut Session,
        table: &str,
    ) -> Result<terashift_engine::error::Result<()>> {
        let columns = match session.describe(table) {
            Ok(description) => {
                description.columns.into_iter().map(|column| (column.name, column.ty)).collect_vec()
            }
            Err(error) => return Ok(Err(error)),
        };
        let SampleRows { columns: given, rows, .. } = self.read(&columns)?;
        let whole = |cells: Row| {
            let mut row = vec![None; columns.len()];
            given.iter().zip(cells).for_each(|(&column, cell)| row[column] = cell);
            row
        };
        let rows = rows.into_iter().map(whole).collect_vec();
        Ok(session.load_rows(table, &rows).map(drop))
    }
}

pub(super) fn kind_of(ty: SqlType) -> ValueKind {
    match ty {
        SqlType::Decimal { scale, .. } => ValueKind::Number { scale },
        _ if ty.is_float() => ValueKind::Number { scale: u8::MAX },
        _ if ty.is_numeric() => ValueKind::Number { scale: 0 },
        _ if ty.is_datetime() => ValueKind::Date,
        _ if ty.is_string() => ValueKind::Text,
        _ => ValueKind::Other,
    }
}
