//! A procedure's variables: their declarations, and the places that give them values.

use terashift_ir::{
    ColumnDefault, ColumnDefinition, Expr, Name, Statement, StatusVariable, Step, Variable,
};

use super::column::attributes;
use super::name::{name, path_names};
use super::operand::variable;
use super::operator::expr;
use super::{Node, Result, Rule, no_counterpart};

pub(super) fn variables(node: Node) -> Result<Vec<ColumnDefinition>> {
    let (mut rest, mut names) = (node, Vec::new());
    while let Some(written) = rest.take(Rule::name) {
        names.push(name(written)?);
        rest.eat(",");
    }
    let default =
        rest.optional(Rule::expr, expr)?.map(|value| Box::new(ColumnDefault::Value(value)));
    let shared = ColumnDefinition { default, ..attributes(rest, Name::default())? };
    Ok(names.into_iter().map(|name| ColumnDefinition { name, ..shared.clone() }).collect())
}

pub(super) fn targets(into: Node) -> Result<Vec<Expr>> {
    into.children().map(target).collect()
}

pub(super) fn target(mut node: Node) -> Result<Expr> {
    let target = if node.rule() == Rule::variable {
        variable(node)?
    } else {
        let mut names = path_names(&mut node)?;
        Variable { name: names.pop().unwrap_or_default(), record: names.pop() }
    };
    Ok(Expr { span: node.span(), ..target.into() })
}

/// Each item is an assignment from a status variable.
pub(super) fn diagnostics(node: Node, steps: &mut Vec<Statement>) -> Result<()> {
    let parts: Vec<_> = node.children().collect();
    for pair in parts.rchunks_exact(2).rev() {
        let read =
            |status: StatusVariable| Expr { span: pair[1].span(), ..Expr::variable(status.name()) };
        let value = match pair[1].phrase().as_str() {
            "ROW_COUNT" => read(StatusVariable::ActivityCount),
            "MESSAGE_TEXT" => read(StatusVariable::MessageText),
            "MESSAGE_LENGTH" => {
                Expr::call("CHARACTER_LENGTH", vec![read(StatusVariable::MessageText)])
            }
            "RETURNED_SQLSTATE" => read(StatusVariable::ReturnedState),
            item => {
                let consequence = format!("Redshift keeps no {item} for a statement or an error.");
                no_counterpart(
                    pair[1],
                    &consequence,
                    "Use ROW_COUNT, RETURNED_SQLSTATE or MESSAGE_TEXT.",
                );
                Expr::default()
            }
        };
        steps.push(Step::Set { target: target(pair[0])?, value }.at(node.span()));
    }
    Ok(())
}
