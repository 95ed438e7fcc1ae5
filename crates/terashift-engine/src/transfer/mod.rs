//! COPY and UNLOAD, against a local folder that stands for the bucket.

mod files;

pub use files::Files;
