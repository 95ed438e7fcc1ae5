//! How large the samples are once encoded. Deflate stands in for every encoding but RAW.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;
use terashift_engine::SqlType;
use terashift_ir::{Encoding, RedshiftType};
use terashift_review::{ColumnModel, Manifest, Sampled};

use super::samples::{self, Sample, SampleRows};
use crate::{Error, Result};

const LENGTH_BYTES: usize = 4;

/// By object. A column that a sample lacks counts as empty.
pub fn sample_sizes(folder: &Path, manifest: &Manifest) -> Result<BTreeMap<u32, Sampled>> {
    let measure = |sample: &Sample| {
        let table = manifest.objects[sample.object].table.as_ref();
        let not_a_table =
            || Error::Refused(format!("{} is not named after a table", sample.path.display()));
        let model = &table.ok_or_else(not_a_table)?.columns;
        let names: Vec<_> = model.iter().map(|own| (own.name.to_string(), SqlType::TEXT)).collect();
        let SampleRows { columns, rows, .. } = sample.read(&names)?;
        let sizes = columns.iter().enumerate().map(|(at, &column)| {
            encoded_bytes(&model[column], rows.iter().filter_map(|row| row.get(at)?.as_deref()))
        });
        Ok((sample.object as u32, Sampled { rows: rows.len(), bytes: sizes.sum() }))
    };
    samples::find(folder, manifest)?.par_iter().map(measure).collect()
}

fn encoded_bytes<'a>(column: &ColumnModel, values: impl Iterator<Item = &'a str>) -> usize {
    let (mut raw, mut encoder) = (0, DeflateEncoder::new(Vec::new(), Compression::default()));
    let width = column.ty.parse().ok().and_then(fixed_width);
    for value in values {
        raw += width.unwrap_or(LENGTH_BYTES + value.len());
        _ = writeln!(encoder, "{value}");
    }
    let deflated = encoder.finish().ok().filter(|_| column.encoding != Some(Encoding::Raw));
    deflated.map_or(raw, |bytes| raw.min(bytes.len()))
}

fn fixed_width(ty: RedshiftType) -> Option<usize> {
    Some(match ty {
        RedshiftType::VarChar(_)
        | RedshiftType::VarByte(_)
        | RedshiftType::Super
        | RedshiftType::Geometry => return None,
        RedshiftType::Boolean => 1,
        RedshiftType::SmallInt => 2,
        RedshiftType::Integer | RedshiftType::Real | RedshiftType::Date => 4,
        RedshiftType::Decimal { precision: 20.., .. } => 16,
        RedshiftType::Char(length) => length as usize,
        _ => 8,
    })
}
