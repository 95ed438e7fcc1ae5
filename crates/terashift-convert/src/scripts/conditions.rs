//! BTEQ's tests of its status, which read the variables that a converted script keeps.

use terashift_ir::{Comparison, Condition, Finding, Operand, Span};

use super::error_codes;
use super::rsql::{ACTIVITY_COUNT, ERROR_CODE, ERROR_LEVEL};
use crate::Context;

pub(super) fn convert_condition(condition: Condition, span: Span, cx: &mut Context) -> Condition {
    let mut each = |parts: Vec<Condition>| {
        parts.into_iter().map(|part| convert_condition(part, span, cx)).collect()
    };
    match condition {
        Condition::And(parts) => Condition::And(each(parts)),
        Condition::Or(parts) => Condition::Or(each(parts)),
        Condition::Not(operand) => Condition::Not(Box::new(convert_condition(*operand, span, cx))),
        Condition::Compare(mut left, op, mut right) => {
            if let (Operand::ErrorCode, Operand::Number(code))
            | (Operand::Number(code), Operand::ErrorCode) = (&mut left, &mut right)
            {
                match op {
                    Comparison::Equal | Comparison::NotEqual => {
                        *code = known_code(*code, span, cx).map_or(*code, i64::from);
                    }
                    // Every error's code has four digits.
                    _ if *code >= 1000 => report_unknown_codes("some errors", span, cx),
                    _ => {}
                }
            }
            Condition::Compare(
                convert_operand(left, span, cx),
                op,
                convert_operand(right, span, cx),
            )
        }
    }
}

pub(super) fn known_code(code: i64, span: Span, cx: &mut Context) -> Option<u32> {
    let known = u32::try_from(code).ok().and_then(error_codes::canonical);
    if known.is_none() && code >= 1000 {
        report_unknown_codes(&format!("error {code}"), span, cx);
    }
    known
}

fn report_unknown_codes(which: &str, span: Span, cx: &mut Context) {
    let consequence =
        format!("no SQLSTATE stands for {which}, so the script sees {}", error_codes::UNKNOWN);
    cx.report(Finding::review("error-code", span, consequence));
}

pub(super) fn convert_operand(operand: Operand, span: Span, cx: &mut Context) -> Operand {
    match operand {
        Operand::ErrorCode => Operand::Variable(ERROR_CODE),
        Operand::ErrorLevel => Operand::Variable(ERROR_LEVEL),
        Operand::ActivityCount => Operand::Variable(ACTIVITY_COUNT),
        Operand::WarningCode => {
            cx.report(Finding::review("status-value", span, "WARNINGCODE is always 0 in RSQL"));
            Operand::Number(0)
        }
        _ => operand,
    }
}
