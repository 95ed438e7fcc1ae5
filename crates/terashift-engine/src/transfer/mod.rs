//! COPY and UNLOAD, against a local folder that stands for the bucket.

mod cells;
mod copy;
mod files;
mod formats;
mod parameters;
mod parquet_rows;
mod records;
mod unload;

pub use files::Files;
pub use parquet_rows::read_parquet;
