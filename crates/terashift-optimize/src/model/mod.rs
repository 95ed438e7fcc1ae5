//! A query reduced to what decides how much data it moves, and the estimate of that.
//!
//! Figures are whole numbers, so that queries which differ only in their literals compare equal.

mod movement;

use terashift_ir::{ColumnOrigin, ObjectId};

pub(crate) use self::movement::{Estimator, Layout, Step};

/// A set of a block's inputs, a bit for each.
pub(crate) type Inputs = u32;
/// A set of a block's classes, a bit for each.
pub(crate) type Classes = u64;

/// Inputs that may be joined in any order, and then grouped. Plain views and derived tables are
/// merged into the block that reads them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Block {
    pub inputs: Vec<Input>,
    pub classes: Vec<Class>,
    /// GROUP BY or DISTINCT, and then each window.
    pub regroupings: Vec<Regrouping>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub source: Source,
    pub role: Role,
    /// After its filters.
    pub rows: u64,
    pub unfiltered_rows: u64,
    /// The bytes a row of the columns that outlive the joins, apart from those in classes.
    pub width: u32,
    pub classes: Classes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Table(Scan),
    /// A subquery, or the branches of a set operation. Links start from a branch's classes.
    Branches(Vec<(Block, Vec<Link>)>),
    /// A volatile table or one that the repository lacks, hashed on this class if on any.
    Fixed(Option<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scan {
    pub table: ObjectId,
    /// They start from the table's columns.
    pub links: Vec<Link>,
    pub filters: Vec<Filter>,
    /// The bytes a row of every column that is read.
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Link {
    pub from: u32,
    pub class: u8,
}

/// A condition on one column that zone maps can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub column: u32,
    pub percent_kept: u8,
    pub is_range: bool,
    /// It is on the date of a timestamp.
    pub is_cast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Inner,
    /// The side of an outer join that may have no match.
    Optional,
    /// A subquery, which selects rows and adds none.
    Test,
}

/// Values that the block's conditions make equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    pub inputs: Inputs,
    pub width: u32,
    pub distinct: u64,
    /// It outlives the joins.
    pub is_carried: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Regrouping {
    pub classes: Classes,
    /// How many rows it can give at most. A window keeps every row.
    pub groups: Option<u64>,
}

/// The positions of the bits that are set.
pub(crate) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Block {
    /// Visits this block and every block inside it.
    pub fn for_each<'b>(&'b self, visit: &mut impl FnMut(&'b Block)) {
        visit(self);
        for input in &self.inputs {
            if let Source::Branches(branches) = &input.source {
                branches.iter().for_each(|(block, _)| block.for_each(visit));
            }
        }
    }

    pub fn for_each_scan<'b>(&'b self, mut visit: impl FnMut(&'b Scan)) {
        self.for_each(&mut |block| {
            for input in &block.inputs {
                if let Source::Table(scan) = &input.source {
                    visit(scan);
                }
            }
        });
    }

    /// In order, and each once.
    pub fn tables(&self) -> Vec<ObjectId> {
        let mut tables = Vec::new();
        self.for_each_scan(|scan| tables.push(scan.table));
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    /// Whether it joins or groups.
    pub fn moves_data(&self) -> bool {
        let mut found = false;
        self.for_each(&mut |inner| found |= inner.inputs.len() > 1 || inner.meeting_classes() != 0);
        found
    }

    /// The classes on which rows must meet, for a join or a grouping.
    pub fn meeting_classes(&self) -> Classes {
        let joined = self.classes.iter().enumerate().filter(|(_, c)| c.inputs.count_ones() > 1);
        let grouped = self.regroupings.iter().fold(0, |all, regrouping| all | regrouping.classes);
        joined.fold(grouped, |all, (class, _)| all | 1 << class)
    }

    /// The base columns through which `inputs` belong to a class.
    pub fn origins(&self, class: usize, inputs: Inputs) -> Vec<ColumnOrigin> {
        let mut found = Vec::new();
        self.for_each_origin(class, inputs, &mut |origin| found.push(origin));
        found
    }

    pub fn for_each_origin(
        &self,
        class: usize,
        inputs: Inputs,
        visit: &mut impl FnMut(ColumnOrigin),
    ) {
        let linked = |link: &&Link| usize::from(link.class) == class;
        for input in members((inputs & self.classes[class].inputs).into()) {
            match &self.inputs[input].source {
                Source::Table(Scan { table, links, .. }) => {
                    for link in links.iter().filter(linked) {
                        visit(ColumnOrigin { table: *table, position: link.from });
                    }
                }
                Source::Branches(branches) => {
                    for (block, links) in branches {
                        for link in links.iter().filter(linked) {
                            block.for_each_origin(link.from as usize, Inputs::MAX, visit);
                        }
                    }
                }
                Source::Fixed(_) => {}
            }
        }
    }
}
