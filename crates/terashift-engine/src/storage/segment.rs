//! A batch of stored rows, in blocks.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array};
use datafusion::arrow::buffer::BooleanBuffer;
use datafusion::arrow::compute::{concat, filter_record_batch, take, take_arrays};
use datafusion::arrow::datatypes::DataType;
use itertools::Itertools;

use super::zone::Zone;
use crate::error::Result;

/// Rows that follow one another on a slice.
#[derive(Clone, Debug)]
pub struct Block {
    pub slice: usize,
    pub rows: Range<usize>,
}

/// A large load makes many segments, each on one slice. A small one makes one, whose blocks lie on several: that keeps
/// a tiny table a single batch however many slices there are.
#[derive(Clone, Debug)]
pub struct Segment {
    content: Arc<Content>,
    /// Unset while no row is deleted.
    pub visible: Option<BooleanBuffer>,
    pub sorted: bool,
}

#[derive(Debug)]
struct Content {
    columns: Vec<ArrayRef>,
    blocks: Vec<Block>,
    /// By column and block; worked out when a filter first asks.
    zones: Vec<OnceLock<Vec<Zone>>>,
}

impl Segment {
    /// `slices` gives each row's slice, in ascending order.
    pub fn new(
        columns: Vec<ArrayRef>,
        slices: impl Iterator<Item = usize>,
        sorted: bool,
        block_rows: usize,
    ) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        for (row, slice) in slices.enumerate() {
            match blocks.last_mut() {
                Some(block) if block.slice == slice && block.rows.len() < block_rows => {
                    block.rows.end += 1
                }
                _ => blocks.push(Block { slice, rows: row..row + 1 }),
            }
        }
        Self { content: Content::new(columns, blocks), visible: None, sorted }
    }

    pub fn columns(&self) -> &[ArrayRef] {
        &self.content.columns
    }

    pub fn blocks(&self) -> &[Block] {
        &self.content.blocks
    }

    pub fn rows(&self) -> usize {
        self.blocks().last().map_or(0, |block| block.rows.end)
    }

    pub fn live_rows(&self) -> usize {
        self.visible.as_ref().map_or(self.rows(), BooleanBuffer::count_set_bits)
    }

    pub fn visibility(&self) -> BooleanBuffer {
        self.visible.clone().unwrap_or_else(|| BooleanBuffer::new_set(self.rows()))
    }

    /// The rows that are not deleted. Its fields have no names.
    pub fn live(&self) -> Result<RecordBatch> {
        let batch =
            RecordBatch::try_from_iter(self.columns().iter().map(|column| ("", column.clone())))?;
        match &self.visible {
            Some(visible) => Ok(filter_record_batch(&batch, &BooleanArray::from(visible.clone()))?),
            None => Ok(batch),
        }
    }

    pub fn zone(&self, column: usize, block: usize, ignores_case: bool) -> &Zone {
        let of = |block: &Block| {
            Zone::of(
                &self.columns()[column].slice(block.rows.start, block.rows.len()),
                ignores_case,
            )
        };
        &self.content.zones[column].get_or_init(|| self.blocks().iter().map(of).collect())[block]
    }

    pub fn with_columns(&self, columns: Vec<ArrayRef>) -> Self {
        Self { content: Content::new(columns, self.blocks().to_vec()), ..self.clone() }
    }

    /// Without its deleted rows.
    pub fn compacted(&self, block_rows: usize) -> Result<Self> {
        let Some(visible) = &self.visible else { return Ok(self.clone()) };
        let slices = self.slices().zip(visible).filter_map(|(slice, kept)| kept.then_some(slice));
        Ok(Self::new(self.live()?.columns().to_vec(), slices, self.sorted, block_rows))
    }

    /// One unsorted segment, with each slice's rows from `later` after its own.
    pub fn followed_by(&self, later: &Self, block_rows: usize) -> Result<Self> {
        let mut order = self.slices().chain(later.slices()).zip(0_u32..).collect_vec();
        order.sort_unstable();
        let indices = UInt32Array::from_iter_values(order.iter().map(|&(_, row)| row));
        let joined = self
            .columns()
            .iter()
            .zip(later.columns())
            .map(|(first, second)| concat(&[first, second]));
        let columns = take_arrays(&joined.collect::<Result<Vec<_>, _>>()?, &indices, None)?;
        let mut merged =
            Self::new(columns, order.iter().map(|&(slice, _)| slice), false, block_rows);
        if self.visible.is_some() || later.visible.is_some() {
            let (first, second) =
                (BooleanArray::from(self.visibility()), BooleanArray::from(later.visibility()));
            merged.visible = Some(
                take(&concat(&[&first, &second])?, &indices, None)?.as_boolean().values().clone(),
            );
        }
        Ok(merged)
    }

    fn slices(&self) -> impl Iterator<Item = usize> {
        self.blocks().iter().flat_map(|block| block.rows.clone().map(|_| block.slice))
    }
}

impl Content {
    fn new(columns: Vec<ArrayRef>, blocks: Vec<Block>) -> Arc<Self> {
        Arc::new(Self { zones: vec![OnceLock::new(); columns.len()], columns, blocks })
    }
}

/// The uncompressed size of the values, whatever buffers they share with others.
pub fn bytes_of(values: &dyn Array) -> usize {
    let spanned = |offsets: &[i32]| {
        (offsets[offsets.len() - 1] - offsets[0]) as usize + size_of::<i32>() * values.len()
    };
    match values.data_type() {
        DataType::Utf8 => spanned(values.as_string::<i32>().value_offsets()),
        DataType::Binary => spanned(values.as_binary::<i32>().value_offsets()),
        DataType::Boolean | DataType::Null => values.len(),
        other => match other.primitive_width() {
            Some(width) => width * values.len(),
            None => values
                .to_data()
                .get_slice_memory_size()
                .unwrap_or_else(|_| values.get_buffer_memory_size()),
        },
    }
}
