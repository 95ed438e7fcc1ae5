//! How a join brings matching rows together: the cheapest way that its inputs' placement allows.

use itertools::Itertools;

use super::placement::Placement;

/// Redshift's labels. The inner side is the one that is hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Movement {
    #[strum(to_string = "DS_DIST_NONE")]
    None,
    #[strum(to_string = "DS_DIST_ALL_NONE")]
    AllNone,
    #[strum(to_string = "DS_DIST_INNER")]
    Inner,
    #[strum(to_string = "DS_DIST_OUTER")]
    Outer,
    #[strum(to_string = "DS_BCAST_INNER")]
    BroadcastInner,
    #[strum(to_string = "DS_DIST_BOTH")]
    Both,
    #[strum(to_string = "DS_DIST_ALL_INNER")]
    AllInner,
}

/// A moved byte against a row's work in a hash join.
const BYTE_COST: f64 = 0.25;
/// Hashing a row against probing with one.
const BUILD_COST: f64 = 2.0;

/// One input of a join. Both sides' columns are numbered in one series.
pub struct Side<'a> {
    pub placement: &'a Placement,
    pub rows: f64,
    pub bytes: f64,
    /// The column behind its half of each equality.
    pub keys: Vec<Option<usize>>,
    /// Whether the output depends on which of its rows find a match, so that no row may be on two slices.
    pub tracked: bool,
    /// Whether its columns may be NULL for want of a match.
    pub padded: bool,
}

pub struct Choice {
    pub movement: Movement,
    /// Whether the second side is the inner one.
    pub swapped: bool,
    /// The equalities on whose hash the rows meet. Empty if a side is read as one stream.
    pub hashed_on: Vec<usize>,
    pub placement: Placement,
    pub cost: f64,
}

pub fn choose(first: &Side, second: &Side, nodes: usize) -> Choice {
    let straight = cheapest(first, second, nodes);
    let swapped = Choice { swapped: true, ..cheapest(second, first, nodes) };
    if swapped.cost < straight.cost { swapped } else { straight }
}

fn cheapest(inner: &Side, outer: &Side, nodes: usize) -> Choice {
    let work = BUILD_COST * inner.rows + outer.rows;
    let choice = |movement, hashed_on: Vec<usize>, placement, bytes: f64| Choice {
        movement,
        swapped: false,
        hashed_on,
        placement,
        cost: work + BYTE_COST * bytes,
    };
    let hashed = |movement, on: Vec<usize>, bytes| {
        let placement = after_hashing(&on, inner, outer, movement);
        choice(movement, on, placement, bytes)
    };
    let alongside = || after_broadcast(inner, outer);
    let mut options = Vec::new();
    match (inner.placement, outer.placement) {
        (Placement::Everywhere, _) if !inner.tracked || !outer.placement.is_sliced() => {
            return choice(Movement::AllNone, Vec::new(), alongside(), 0.0);
        }
        (Placement::Single, Placement::Single | Placement::Everywhere) => {
            return choice(Movement::None, Vec::new(), Placement::Single, 0.0);
        }
        (_, Placement::Everywhere) => {
            return choice(Movement::AllInner, Vec::new(), Placement::Single, inner.bytes);
        }
        (Placement::Everywhere, _) => {
            return Choice {
                cost: f64::MAX,
                ..choice(Movement::Both, Vec::new(), Placement::Single, 0.0)
            };
        }
        _ => {}
    }
    if let Some(on) = collocated(inner, outer) {
        return hashed(Movement::None, on, 0.0);
    }
    if !inner.tracked {
        options.push(choice(
            Movement::BroadcastInner,
            Vec::new(),
            alongside(),
            inner.bytes * nodes as f64,
        ));
    }
    options.extend(
        outer.placement.aligned_on(&outer.keys).map(|on| hashed(Movement::Inner, on, inner.bytes)),
    );
    options.extend(
        inner.placement.aligned_on(&inner.keys).map(|on| hashed(Movement::Outer, on, outer.bytes)),
    );
    if !inner.keys.is_empty() {
        options.push(hashed(
            Movement::Both,
            (0..inner.keys.len()).collect(),
            inner.bytes + outer.bytes,
        ));
    }
    options.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or_else(|| {
        // With no equality and no side to broadcast, both go to one slice.
        choice(
            Movement::Both,
            Vec::new(),
            Placement::Single,
            (inner.bytes + outer.bytes) * (nodes + 1) as f64,
        )
    })
}

/// The equalities that pair the parts of both sides' keys.
fn collocated(inner: &Side, outer: &Side) -> Option<Vec<usize>> {
    let (inner_key, outer_key) = (inner.placement.key(), outer.placement.key());
    if inner_key.is_empty() || inner_key.len() != outer_key.len() {
        return None;
    }
    let within =
        |column: Option<usize>, part: &[usize]| column.is_some_and(|column| part.contains(&column));
    let pairing = |(ours, theirs): (&Vec<usize>, &Vec<usize>)| {
        (0..inner.keys.len())
            .find(|&pair| within(inner.keys[pair], ours) && within(outer.keys[pair], theirs))
    };
    inner_key.iter().zip(outer_key).map(pairing).collect()
}

fn after_hashing(on: &[usize], inner: &Side, outer: &Side, movement: Movement) -> Placement {
    let sides = [
        (inner, matches!(movement, Movement::None | Movement::Outer)),
        (outer, matches!(movement, Movement::None | Movement::Inner)),
    ];
    let part = |(position, &pair): (usize, &usize)| {
        let columns =
            sides.iter().filter(|(side, _)| !side.padded).flat_map(|(side, stays)| match stays {
                true => side.placement.key()[position].clone(),
                false => Vec::from_iter(side.keys[pair]),
            });
        columns.collect_vec()
    };
    Placement::keyed(on.iter().enumerate().map(part).collect())
}

/// The outer side's placement, whose key the inner side's equal columns now share.
fn after_broadcast(inner: &Side, outer: &Side) -> Placement {
    let Placement::Sliced(key) = outer.placement else { return outer.placement.clone() };
    let widened = |part: &Vec<usize>| {
        let equal = inner
            .keys
            .iter()
            .zip(&outer.keys)
            .filter(|(_, theirs)| theirs.is_some_and(|c| part.contains(&c)));
        part.iter()
            .copied()
            .chain(equal.filter_map(|(ours, _)| ours.filter(|_| !inner.padded)))
            .collect()
    };
    Placement::Sliced(key.iter().map(widened).collect())
}
