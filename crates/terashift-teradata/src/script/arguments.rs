//! Parses a command's arguments with `grammars/commands.pest`, and reads their common parts.

use std::ops::Range;

use pest::Parser;
use pest::error::InputLocation;
use terashift_ir::{Finding, Span, Text};

use super::verbs::CommandText;

#[derive(pest_derive::Parser)]
#[grammar = "grammars/commands.pest"]
#[grammar = "grammars/tpt.pest"]
struct Grammar;

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// No real command nests deeper, and lowering recurses once for each level.
const MAX_NESTING: usize = 100;

pub(super) struct Arguments<'a> {
    /// Where the text that was parsed starts in the source.
    start: usize,
    pub parsed: Pair<'a>,
}

impl<'a> Arguments<'a> {
    pub fn parse(
        source: &'a str,
        command: &CommandText,
        rule: Rule,
    ) -> Result<Arguments<'a>, Finding> {
        let Range { start, end } = command.arguments;
        let failure = |offset: usize| {
            let name = source[command.name.clone()].to_ascii_uppercase();
            let message = format!("The {name} command is not understood from here on.");
            Finding::error("unknown-command", Span::new(start + offset, end), message)
        };
        let text = &source[start..end];
        let is_condition = matches!(rule, Rule::if_command | Rule::elseif_command);
        if is_condition && text.matches(['(', 'N', 'n']).count() > MAX_NESTING * 4 {
            return Err(failure(0));
        }
        match Grammar::parse(rule, text).map(|mut pairs| pairs.next()) {
            Ok(parsed) => Ok(Arguments { start, parsed: parsed.ok_or_else(|| failure(0))? }),
            Err(error) => match error.location {
                InputLocation::Pos(at) | InputLocation::Span((at, _)) => Err(failure(at)),
            },
        }
    }

    pub fn find(&self, rule: Rule) -> Option<Pair<'a>> {
        child(&self.parsed, rule)
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Pair<'a>> + use<'a> {
        children(&self.parsed, rule)
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    pub fn number(&self, rule: Rule) -> Option<u32> {
        self.find(rule).map(|pair| number(&pair))
    }

    pub fn text(&self, rule: Rule) -> Option<Text> {
        self.find(rule).map(|pair| unquoted(pair.as_str()))
    }

    /// Where `pair` lies in the source.
    pub fn range(&self, pair: &Pair) -> Range<usize> {
        self.start + pair.as_span().start()..self.start + pair.as_span().end()
    }
}

pub(super) fn children<'a>(
    pair: &Pair<'a>,
    rule: Rule,
) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

pub(super) fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    children(pair, rule).next()
}

/// The number that `pair` is, or its first one. One too large to hold is as good as the largest.
pub(super) fn number(pair: &Pair) -> u32 {
    let digits = child(pair, Rule::number).map_or(pair.as_str(), |number| number.as_str());
    digits.parse().unwrap_or(u32::MAX)
}

/// The value of text that may be in either kind of quotes.
pub(super) fn unquoted(text: &str) -> Text {
    let inside = |quote: &str| {
        let inside = text.strip_prefix(quote)?.strip_suffix(quote)?;
        Some(inside.replace(&quote.repeat(2), quote).into())
    };
    inside("'").or_else(|| inside("\"")).unwrap_or_else(|| text.into())
}
