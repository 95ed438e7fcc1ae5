//! The tables and aliases that one query level can see.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use terashift_ir::{
    Column, DataType, Name, ObjectName, PeriodElement, Relation, SelectItem, SourceId, TableRef,
    Type,
};

#[derive(Default)]
pub(crate) struct Scope {
    pub sources: Vec<Source>,
    /// While an ON clause is bound: the sources of its own join, which come before the others.
    pub preferred: Option<Range<usize>>,
    /// While a derived table is bound, which cannot see its neighbours.
    pub hidden: bool,
    /// The select list, lent to the scope so that an alias can be bound when it is first used.
    pub items: Vec<SelectItem>,
    pub progress: Vec<Progress>,
    /// The select item being bound.
    pub current_item: Option<usize>,
    /// While ON, WHERE or GROUP BY is bound, which no aggregate or window can be part of.
    pub before_grouping: bool,
    /// Tables that were named but are not in FROM.
    pub implied: Vec<TableRef>,
    /// The period that EXPAND ON names.
    pub expansion: Option<(Name, Type)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Unbound,
    Binding,
    Bound,
}

pub(crate) struct Source {
    pub id: SourceId,
    pub name: Option<Name>,
    /// Only for a table that goes by its own name.
    pub database: Option<Name>,
    pub columns: Option<Arc<[Column]>>,
    pub relation: Option<Arc<Relation>>,
    /// An outer join or a ROLLUP can put NULL in any of its columns.
    pub nullable: bool,
    /// After the column found last. Lists mostly follow a table's order, so a search starts there.
    pub next_column: Cell<usize>,
}

/// How many sources have a column of some name.
pub(crate) enum Matches {
    None,
    One(Found),
    Several,
}

pub(crate) struct Found {
    pub source: SourceId,
    /// Absent for a derived period, which is not stored.
    pub position: Option<u32>,
    pub column: Column,
}

impl Source {
    pub fn of(table: &TableRef) -> Source {
        let reference = table.relation();
        Source {
            id: table.id,
            name: table.exposed_name().cloned(),
            database: reference
                .filter(|_| table.alias.is_none())
                .and_then(|named| named.name.database.clone()),
            columns: table.columns.clone(),
            relation: reference.and_then(|named| named.relation.clone()),
            nullable: false,
            next_column: Cell::new(0),
        }
    }

    pub fn is_called(&self, qualifier: &ObjectName) -> bool {
        self.name.as_ref() == Some(&qualifier.name)
            && (qualifier.database.is_none()
                || self.database.is_none()
                || self.database == qualifier.database)
    }

    pub fn find(&self, name: &Name) -> Option<Found> {
        let (columns, next) = (self.columns.as_ref()?, self.next_column.get());
        let is_named = |column: &Column| column.name == *name;
        let guess = columns.get(next).is_some_and(is_named).then_some(next);
        let Some(position) = guess.or_else(|| columns.iter().position(is_named)) else {
            return self.derived_period(name);
        };
        self.next_column.set(position + 1);
        self.at(position)
    }

    pub fn at(&self, position: usize) -> Option<Found> {
        let mut column = self.columns.as_ref()?.get(position)?.clone();
        column.ty.not_null &= !self.nullable;
        Some(Found { source: self.id, position: Some(position as u32), column })
    }

    /// Whether it may have columns that we cannot list.
    pub fn is_open(&self) -> bool {
        self.columns
            .as_ref()
            .is_none_or(|columns| columns.iter().any(|column| column.name.templated))
    }

    fn derived_period(&self, name: &Name) -> Option<Found> {
        let table = self.relation.as_ref()?.table()?;
        let period = table.derived_periods.iter().find(|period| period.name == *name)?;
        let ty = DataType::Period(PeriodElement::of(table.column(&period.begin)?.ty.data)?).into();
        Some(Found {
            source: self.id,
            position: None,
            column: Column { name: name.clone(), ty, origin: None },
        })
    }
}

impl Scope {
    /// The sources that are not implied.
    pub fn listed(&self) -> &[Source] {
        &self.sources[..self.sources.len() - self.implied.len()]
    }

    pub fn find_column(&self, name: &Name) -> Matches {
        let among = |sources: &[Source]| {
            let mut found = sources.iter().filter_map(|source| source.find(name));
            match (found.next(), found.next()) {
                (None, _) => Matches::None,
                (Some(only), None) => Matches::One(only),
                (Some(_), Some(_)) => Matches::Several,
            }
        };
        match self.preferred.clone().map(|range| among(&self.sources[range])) {
            None | Some(Matches::None) => match among(self.listed()) {
                Matches::None => among(&self.sources[self.listed().len()..]),
                matches => matches,
            },
            Some(matches) => matches,
        }
    }

    /// An item cannot name itself, so one that is being bound does not count.
    pub fn find_alias(&self, name: &Name) -> Option<usize> {
        let mut items = self.items.iter().zip(&self.progress);
        items.position(|(item, progress)| {
            item.alias.as_ref() == Some(name) && *progress != Progress::Binding
        })
    }

    pub fn make_nullable(&mut self, sources: Range<usize>) {
        self.sources[sources].iter_mut().for_each(|source| source.nullable = true);
    }
}
