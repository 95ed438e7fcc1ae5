//! The files of `conversion-rules/`, embedded in the binary.

use include_dir::{Dir, include_dir};

static CONVERSION_RULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/conversion-rules");

/// The stem and text of each file in one of its folders, in name order.
pub(crate) fn files_in(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = CONVERSION_RULES.get_dir(folder).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}
