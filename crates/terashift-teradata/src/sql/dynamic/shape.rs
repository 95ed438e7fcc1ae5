//! Parses the forms of a dynamic statement, with a placeholder in each hole.

use terashift_ir::{
    Cast, CastStyle, Children, DataType, Dynamic, Expr, ExprKind, Finding, Hole, HolePlace,
    Literal, Name, Shape, Span, Statement, StatementKind, Step, Text, TrimSide, VisitorMut, Walk,
};

use super::{Execution, Form, Piece};
use crate::scanner::TokenKind;
use crate::sql::{Node, scan, statement_at};

pub(super) fn parse(
    dynamic: &mut Dynamic,
    forms: &[Form],
    execution: Execution,
    span: Span,
    reporter: Node,
) {
    let parsed: Result<Vec<_>, _> =
        forms.iter().map(|form| shape(form, &execution, span)).collect();
    match parsed {
        Ok(shapes) if !shapes.is_empty() => dynamic.shapes = shapes,
        failed => {
            dynamic.unknown_because =
                Some(failed.err().unwrap_or_else(|| "it is never given a value".into()));
            if !execution.values.is_empty() {
                let consequence = "USING fills a statement whose text is not known, and Redshift's EXECUTE has no USING.";
                reporter.report(Finding::manual("dynamic-sql", span, consequence));
            } else if execution.open.is_some() {
                dynamic.shapes.extend(shape(&whole_query(&dynamic.text), &execution, span));
            }
        }
    }
    for shape in &mut dynamic.shapes {
        shape.statement.findings.drain(..).for_each(|finding| reporter.report(finding));
    }
}

/// Whether the form starts as a statement does, and not as a message about one.
pub(super) fn looks_like_sql(form: &Form) -> bool {
    #[rustfmt::skip]
    const OPENINGS: [[&str; 2]; 11] = [
        ["INSERT", "INTO"], ["INS", "INTO"], ["DELETE", "FROM"], ["DEL", "FROM"], ["MERGE", "INTO"],
        ["UPDATE", "SET"], ["SELECT", "FROM"], ["SEL", "FROM"], ["CREATE", "TABLE"], ["REPLACE", "VIEW"],
        ["COLLECT", "ON"],
    ];
    let fixed = form
        .iter()
        .filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
    let mut words = fixed.flat_map(|text| text.split_whitespace());
    let first = words.next().unwrap_or_default();
    let opening = OPENINGS.iter().find(|[verb, _]| verb.eq_ignore_ascii_case(first));
    opening.is_some_and(|[_, later]| words.any(|word| word.eq_ignore_ascii_case(later)))
}

/// A query on whatever rows the text gives.
fn whole_query(text: &Expr) -> Form {
    let trimmed = ["\n", " ", ";"].into_iter().fold(text.clone(), |operand, character| {
        let characters = Some(Box::new(Expr::string(character)));
        ExprKind::Trim { side: TrimSide::Trailing, characters, operand: operand.into() }.into()
    });
    let table = ExprKind::Concat(vec![Expr::string("("), trimmed, Expr::string(")")]).into();
    vec![
        Piece::Text("SELECT * FROM ".into()),
        Piece::Hole(table),
        Piece::Text(" AS prepared".into()),
    ]
}

/// Fails with the reason why the form is not understood.
fn shape(form: &Form, execution: &Execution, span: Span) -> Result<Shape, String> {
    let (mut source, mut holes) = (String::new(), Vec::new());
    for piece in form {
        match piece {
            Piece::Text(text) if text.contains(Hole::MARKER_START) => {
                return Err("it holds a reserved marker".into());
            }
            Piece::Text(text) => source.push_str(text),
            Piece::Hole(_) if form.len() == 1 => {
                return Err("its fixed text cannot be followed to here".into());
            }
            Piece::Hole(value) => {
                source.push_str(&Hole::marker(holes.len()));
                holes.push(Hole { value: value.clone(), place: HolePlace::Name });
            }
        }
    }
    let source = with_parameters(&source, &execution.values, &mut holes)?;
    let mut statement = statement_at(&source, &scan(&source), Some(span)).map_err(|_| {
        "its fixed text is not one whole statement with names and values left open".to_owned()
    })?;
    statement.walk_mut(&mut Values(&mut holes));
    let kind = match (statement.kind, execution.open.clone()) {
        (StatementKind::Query(query), Some(Step::Open { cursor, is_returned, .. })) => {
            Step::Open { cursor, query: *query, is_returned }.at(span).kind
        }
        (_, Some(_)) => return Err("it is not a query".into()),
        (
            StatementKind::Query(_) | StatementKind::CreateRoutine(_) | StatementKind::Call(_),
            None,
        ) => {
            return Err("it is a query, a call or a routine's definition".into());
        }
        (kind, None) => kind,
    };
    Ok(Shape { text: text_of(form), holes, statement: Statement { kind, ..statement } })
}

fn text_of(form: &Form) -> Expr {
    let operand = |piece: &Piece| match piece {
        Piece::Text(text) => Expr::string(text.clone()),
        Piece::Hole(value) => value.clone(),
    };
    match &form[..] {
        [only] => operand(only),
        pieces => ExprKind::Concat(pieces.iter().map(operand).collect()).into(),
    }
}

/// Makes each `?` a hole for its value.
fn with_parameters(source: &str, values: &[Expr], holes: &mut Vec<Hole>) -> Result<String, String> {
    let marks: Vec<_> = scan(source)
        .into_iter()
        .filter(|token| token.kind == TokenKind::Templated && token.text(source) == "?")
        .collect();
    if marks.len() != values.len() {
        return Err("its question marks and the values after USING differ in number".into());
    }
    let (mut filled, mut copied) = (String::new(), 0);
    for (mark, value) in marks.iter().zip(values) {
        filled.push_str(&source[copied..mark.span.range().start]);
        filled.push_str(&Hole::marker(holes.len()));
        holes.push(Hole { value: value.clone(), place: HolePlace::Parameter });
        copied = mark.span.range().end;
    }
    Ok(filled + &source[copied..])
}

/// Turns each value that holds a hole into a variable, which unlike a placeholder has a type.
struct Values<'h>(&'h mut [Hole]);

impl Values<'_> {
    fn variable(&mut self, text: Text, place: HolePlace) -> ExprKind {
        for index in Hole::split(&text).filter_map(|(_, index)| index) {
            if let Some(hole) = self.0.get_mut(index).filter(|hole| hole.place == HolePlace::Name) {
                hole.place = place;
            }
        }
        Expr::variable(Name { templated: true, ..Name::new(text) }).kind
    }
}

impl VisitorMut for Values<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let (text, data) = match &expr.kind {
            ExprKind::Placeholder(text) if text.contains(Hole::MARKER_START) => {
                expr.kind = self.variable(text.clone(), HolePlace::Expression);
                return;
            }
            ExprKind::Literal(Literal::String(text)) => (text, None),
            ExprKind::Literal(Literal::Date(text)) => (text, Some(DataType::Date)),
            ExprKind::Literal(Literal::Timestamp(text)) => (text, Some(DataType::TIMESTAMP)),
            _ => return expr.walk_children_mut(self),
        };
        if !text.contains(Hole::MARKER_START) {
            return;
        }
        let quoted =
            terashift_ir::format_text!("'{}'", text.replace('\'', "''").replace('\\', "\\\\"));
        expr.kind = self.variable(quoted, HolePlace::InString);
        if let Some(data) = data {
            let format = (data == DataType::Date).then(|| Text::from("YYYY-MM-DD").into());
            let to = terashift_ir::TypePhrases { format, ..data.into() };
            expr.kind =
                ExprKind::Cast(Cast { operand: expr.clone(), to, style: CastStyle::Ansi }.into());
        }
    }
}
