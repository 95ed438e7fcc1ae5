//! pest's result in a form that is cheap to walk, and that shows a rule's keywords as well as its
//! children.

use std::cell::{Cell, RefCell};

use pest::Parser;
use terashift_ir::{Finding, Span};

use super::spelling::TokenText;
use super::{Grammar, Result, Rule, errors};
use crate::scanner::{Token, TokenKind};

/// How deep rules may nest, which bounds the recursion of lowering.
const MAX_RULE_DEPTH: usize = 1200;

/// How tall a chain of operators or joins may grow, which bounds the recursion of later stages.
const MAX_HEIGHT: usize = 2000;

pub(super) struct Tree<'a> {
    source: &'a str,
    tokens: &'a [Token],
    text: TokenText,
    /// In pre-order. The first stands for the whole input.
    branches: Vec<Branch>,
    findings: RefCell<Vec<Finding>>,
    /// Of the tallest IR node lowered within the innermost [`Node::measured`].
    height: Cell<usize>,
    /// The span of every node, in place of its own.
    pub place: Option<Span>,
    /// The first token of the node that [`Node::claim`] was last called on.
    claimed: Cell<Option<usize>>,
}

#[derive(Clone, Copy)]
struct Branch {
    rule: Rule,
    first_token: usize,
    end_token: usize,
    /// The first branch that is not inside this one.
    end_branch: usize,
}

impl<'a> Tree<'a> {
    pub fn parse(
        source: &'a str,
        tokens: &'a [Token],
        entry: fn(&str) -> Rule,
    ) -> Result<Tree<'a>> {
        let text = TokenText::new(source, tokens)?;
        let rule = entry(text.spellings.first().unwrap_or(&""));
        let pairs = Grammar::parse(rule, &text.text)
            .map_err(|error| errors::from_pest(&error, source, tokens, &text))?;
        let mut branches = Vec::with_capacity(tokens.len() + 1);
        branches.push(Branch { rule, first_token: 0, end_token: tokens.len(), end_branch: 0 });
        let (mut unfinished, mut token) = (Vec::new(), 0);
        for event in pairs.tokens() {
            let (pest::Token::Start { rule, pos } | pest::Token::End { rule, pos }) = &event;
            while (text.starts[token] as usize) < pos.pos() {
                token += 1;
            }
            match event {
                _ if *rule == Rule::EOI => {}
                pest::Token::Start { .. } if unfinished.len() == MAX_RULE_DEPTH => {
                    let span = tokens.get(token).map_or(Span::NONE, |token| token.span);
                    return Err(errors::past_limit(span, MAX_RULE_DEPTH, "phrases"));
                }
                pest::Token::Start { rule, .. } => {
                    unfinished.push(branches.len());
                    branches.push(Branch { rule, first_token: token, end_token: 0, end_branch: 0 });
                }
                pest::Token::End { .. } => {
                    let end_branch = branches.len();
                    let branch = &mut branches[unfinished.pop().unwrap_or_default()];
                    (branch.end_token, branch.end_branch) = (token, end_branch);
                }
            }
        }
        branches[0].end_branch = branches.len();
        Ok(Tree {
            source,
            tokens,
            text,
            branches,
            findings: RefCell::default(),
            height: Cell::new(0),
            place: None,
            claimed: Cell::new(None),
        })
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings.into_inner()
    }
}

/// A matched rule, and a cursor over its parts. Each part is a child, or a word: a token that the
/// rule matched itself. Searches start at the cursor and do not move it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree<'a>,
    branch: &'a Branch,
    next_token: usize,
    next_branch: usize,
}

impl<'a> Node<'a> {
    fn new(tree: &'a Tree<'a>, index: usize) -> Node<'a> {
        let branch = &tree.branches[index];
        Node { tree, branch, next_token: branch.first_token, next_branch: index + 1 }
    }

    pub fn rule(self) -> Rule {
        self.branch.rule
    }

    pub fn span(self) -> Span {
        self.span_of(self.branch.first_token, self.branch.end_token)
    }

    /// The cursor's place, for [`Node::span_since`].
    pub fn mark(self) -> usize {
        self.next_token
    }

    pub fn span_since(self, mark: usize) -> Span {
        self.span_of(mark, self.next_token)
    }

    fn span_of(self, first: usize, end: usize) -> Span {
        match &self.tree.tokens[first..end] {
            _ if let Some(place) = self.tree.place => place,
            [] => Span::NONE,
            [only] => only.span,
            [first, .., last] => first.span.to(last.span),
        }
    }

    pub fn token_count(self) -> usize {
        self.branch.end_token - self.branch.first_token
    }

    pub fn is_finished(self) -> bool {
        self.next_token == self.branch.end_token
    }

    #[inline]
    fn is_at_child(&self) -> bool {
        self.next_branch < self.branch.end_branch
            && self.tree.branches[self.next_branch].first_token == self.next_token
    }

    /// The child at the cursor, unless a word comes first.
    #[inline]
    pub fn peek_child(self) -> Option<Node<'a>> {
        self.is_at_child().then(|| Node::new(self.tree, self.next_branch))
    }

    /// The spelling of the word at the cursor; empty at a child or at the end.
    #[inline]
    pub fn peek(self) -> &'a str {
        if self.is_finished() || self.is_at_child() {
            return "";
        }
        self.tree.text.spellings[self.next_token]
    }

    /// Whether the word at the cursor is a name that is no keyword.
    #[inline]
    pub fn is_at_name(self) -> bool {
        matches!(self.peek(), "#" | "x")
    }

    /// Moves past one part.
    #[inline]
    pub fn skip(&mut self) {
        match self.peek_child() {
            Some(child) => self.move_past(child),
            None => self.next_token = self.branch.end_token.min(self.next_token + 1),
        }
    }

    fn move_past(&mut self, child: Node) {
        (self.next_token, self.next_branch) = (child.branch.end_token, child.branch.end_branch);
    }

    #[inline]
    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek() == word;
        self.next_token += usize::from(is_next);
        is_next
    }

    /// Moves past the word at the cursor, and returns its spelling.
    pub fn word(&mut self) -> &'a str {
        let word = self.peek();
        self.next_token += usize::from(!word.is_empty());
        word
    }

    /// Moves past the word at the cursor, and returns its token and its text in the source.
    #[inline]
    pub fn token(&mut self) -> Result<(Token, &'a str)> {
        let token = self.tree.tokens.get(self.next_token).filter(|_| !self.is_finished());
        let token = *token.ok_or_else(|| self.incomplete())?;
        self.skip();
        Ok((
            Token { span: self.tree.place.unwrap_or(token.span), ..token },
            token.text(self.tree.source),
        ))
    }

    /// Moves past the child at the cursor, if it matched `rule`.
    pub fn take(&mut self, rule: Rule) -> Option<Node<'a>> {
        let child = self.peek_child().filter(|child| child.rule() == rule)?;
        self.move_past(child);
        Some(child)
    }

    /// Moves past the next child, and any words before it.
    pub fn next_child(&mut self) -> Option<Node<'a>> {
        let child = (self.next_branch < self.branch.end_branch)
            .then(|| Node::new(self.tree, self.next_branch))?;
        self.move_past(child);
        Some(child)
    }

    /// Like [`Node::next_child`], where the grammar promises one.
    pub fn child(&mut self) -> Result<Node<'a>> {
        self.next_child().ok_or_else(|| self.incomplete())
    }

    pub fn children(mut self) -> impl Iterator<Item = Node<'a>> {
        std::iter::from_fn(move || self.next_child())
    }

    pub fn all(self, rule: Rule) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.rule() == rule)
    }

    pub fn find(self, rule: Rule) -> Option<Node<'a>> {
        self.all(rule).next()
    }

    /// Like [`Node::find`], where the grammar promises one.
    pub fn get(self, rule: Rule) -> Result<Node<'a>> {
        self.find(rule).ok_or_else(|| self.incomplete())
    }

    /// Lowers the first child that matched `rule`, if there is one.
    pub fn optional<T>(
        self,
        rule: Rule,
        lower: impl FnOnce(Node<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.find(rule).map(lower).transpose()
    }

    /// Lowers every child that matched `rule`.
    pub fn each<T>(
        self,
        rule: Rule,
        mut lower: impl FnMut(Node<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        // Every statement is held until all are bound, so spare capacity would add up.
        let mut lowered = Vec::with_capacity(self.all(rule).count());
        for child in self.all(rule) {
            lowered.push(lower(child)?);
        }
        Ok(lowered)
    }

    /// The nodes at any depth that matched `rule`.
    pub fn descendants(self, rule: Rule) -> impl Iterator<Item = Node<'a>> {
        (self.next_branch..self.branch.end_branch)
            .filter(move |&index| self.tree.branches[index].rule == rule)
            .map(move |index| Node::new(self.tree, index))
    }

    /// Whether the statement anywhere has this node's first token before a dot.
    pub fn is_qualifier(self) -> bool {
        let Tree { source, tokens, .. } = self.tree;
        let own = tokens[self.branch.first_token].text(source);
        tokens.windows(2).any(|pair| pair[1].kind == TokenKind::Dot && pair[0].text(source) == own)
    }

    pub fn words(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || {
            while let Some(child) = self.peek_child() {
                self.move_past(child);
            }
            Some(self.word()).filter(|word| !word.is_empty())
        })
    }

    pub fn has(self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// All its words and symbols, children included, in upper case with single blanks.
    pub fn phrase(self) -> String {
        let Tree { source, tokens, text, .. } = self.tree;
        let spelled = |index: usize| match (text.spellings[index], tokens[index].kind) {
            ("#" | "x", TokenKind::Word) => tokens[index].text(source),
            (spelling, _) => spelling,
        };
        let words: Vec<_> = (self.next_token..self.branch.end_token).map(spelled).collect();
        words.join(" ").to_ascii_uppercase()
    }

    pub fn error(self, problem: impl Into<String>) -> Finding {
        errors::syntax(self.span(), problem)
    }

    fn incomplete(self) -> Finding {
        self.error("A part of this is missing.")
    }

    /// Says that the statement around this node lowers it, and not the node's parent.
    pub fn claim(self) {
        self.tree.claimed.set(Some(self.branch.first_token));
    }

    pub fn is_claimed(self) -> bool {
        self.tree.claimed.get() == Some(self.branch.first_token)
    }

    /// Attaches a finding to a statement that is otherwise understood.
    pub fn report(self, finding: Finding) {
        self.tree.findings.borrow_mut().push(finding);
    }

    /// Lowers something whose height [`Node::grow`] counts, apart from that of its neighbours.
    pub fn measured<T>(self, lower: impl FnOnce() -> Result<T>) -> Result<T> {
        let neighbours = self.tree.height.replace(0);
        let lowered = lower();
        self.tree.height.set(self.tree.height.get().max(neighbours));
        lowered
    }

    /// Counts one more level above all that has been lowered within [`Node::measured`].
    pub fn grow(self) -> Result<()> {
        self.tree.height.set(self.tree.height.get() + 1);
        if self.tree.height.get() > MAX_HEIGHT {
            return Err(errors::past_limit(self.span(), MAX_HEIGHT, "operators"));
        }
        Ok(())
    }
}
