//! Puts the query log's pieces together, and counts equal requests.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use terashift_ir::Name;

use super::masking::Masking;
use super::sheet::{Field, Sheet};
use super::{Definition, DumpError};
use crate::LoggedQuery;

#[derive(Default)]
pub(super) struct Log {
    by_id: FxHashMap<String, Request>,
    /// From dumps that have no QueryID.
    whole: Vec<Request>,
}

#[derive(Default)]
struct Request {
    database: Option<Name>,
    runs: u64,
    /// By SqlRowNo. A dump without that has the start of the text as piece 0.
    pieces: BTreeMap<u64, String>,
}

impl Log {
    pub fn add(&mut self, sheet: &Sheet) -> Result<(), DumpError> {
        for row in &sheet.rows {
            let (number, runs) = (sheet.count(row, Field::Piece)?, sheet.count(row, Field::Runs)?);
            let id = sheet.text(row, Field::QueryId);
            // A spreadsheet rounds the 18 digits of an id, which matters only if pieces hang on it.
            let is_rounded = id.is_some_and(|id| id.contains(['e', 'E']));
            let refusal = |problem: &str| {
                let message = format!(
                    "{problem}; export the log again, and do not save it from a spreadsheet"
                );
                Err(DumpError { line: row.0, message })
            };
            let request = match id.filter(|_| !is_rounded) {
                Some(id) => self.by_id.entry(digits(id)).or_default(),
                None if number > Some(1) => {
                    return refusal("this piece of a request has no exact QueryID");
                }
                None => {
                    self.whole.push(Request::default());
                    self.whole.last_mut().expect("one was just added")
                }
            };
            request.runs = runs.unwrap_or(1);
            request.database =
                sheet.text(row, Field::DefaultDatabase).map(Name::new).or(request.database.take());
            let Some(text) = sheet.raw(row, Field::Sql) else { continue };
            let earlier = request.pieces.insert(number.unwrap_or(0), text.to_owned());
            if earlier.is_some_and(|earlier| earlier != text) {
                return refusal("two requests have this QueryID");
            }
        }
        Ok(())
    }

    /// The commonest first, and how many requests were left out.
    pub fn finish(
        self,
        masks_literals: bool,
        definitions: &[Definition],
    ) -> (Vec<LoggedQuery>, u64) {
        let requests = self.by_id.into_values().chain(self.whole).map(|mut request| {
            if request.pieces.len() > 1 {
                request.pieces.remove(&0);
            }
            ((request.pieces.into_values().collect::<String>(), request.database), request.runs)
        });
        let masking = masks_literals.then(|| Masking::new(definitions));
        let clean = |((sql, database), runs): ((String, _), u64)| {
            (super::masking::cleaned(&sql, masking.as_ref()), database, runs)
        };
        let cleaned: Vec<_> = added_up(requests).into_par_iter().map(clean).collect();
        let left_out = cleaned
            .iter()
            .filter(|(sql, ..)| sql.is_none())
            .map(|(.., runs)| *runs)
            .fold(0, u64::saturating_add);
        let kept =
            cleaned.into_iter().filter_map(|(sql, database, runs)| Some(((sql?, database), runs)));
        let query = |((sql, database), runs): ((String, Option<Name>), u64)| LoggedQuery {
            sql,
            default_database: database.map(|name| name.as_str().to_lowercase()),
            count: Some(runs),
        };
        let queries = added_up(kept)
            .into_iter()
            .map(query)
            .sorted_by_key(|query| std::cmp::Reverse(query.count));
        (queries.collect(), left_out)
    }
}

/// An id without the point and separators that a DECIMAL is printed with.
fn digits(id: &str) -> String {
    id.strip_suffix(".00").unwrap_or(id).chars().filter(|c| c.is_alphanumeric()).collect()
}

fn added_up<K: Ord>(entries: impl Iterator<Item = (K, u64)>) -> BTreeMap<K, u64> {
    let mut totals = BTreeMap::<K, u64>::new();
    for (key, runs) in entries {
        let total = totals.entry(key).or_default();
        *total = total.saturating_add(runs);
    }
    totals
}
