//! Time zones. Teradata keeps a zone with each value, and Redshift only the instant.

use terashift_ir::{DataType, Expr, ExprKind, Literal, RedshiftType, Type, VisitorMut};

use super::forms::call;
use super::{Converter, Rewritten};

impl Converter<'_, '_> {
    /// AT TIME ZONE keeps the instant, and changes only the zone in which it is shown.
    pub(super) fn at_time_zone(
        &mut self,
        operand: Expr,
        names_zone: bool,
        ty: &mut Type,
    ) -> Rewritten {
        if names_zone {
            self.review("time-zone", "Redshift keeps no zone with a value: this is the same instant, shown in the session's zone");
        }
        ty.data = operand.ty.data;
        Ok(operand)
    }

    /// Where `expr` reads the date, fields or text of `x AT TIME ZONE z`, converts that operand to the
    /// zone's clock, and says so.
    pub(super) fn read_wall_clock(&mut self, expr: &mut Expr) -> bool {
        let operand = match &mut expr.kind {
            ExprKind::Cast(cast) if expr.ty.data == DataType::Date || expr.ty.data.is_text() => {
                &mut cast.operand
            }
            ExprKind::Extract { operand, .. } => &mut **operand,
            _ => return false,
        };
        let ExprKind::AtTimeZone { operand: moment, zone: Some(zone) } = &mut operand.kind else {
            return false;
        };
        let DataType::Timestamp { precision, .. } = moment.ty.data else { return false };
        let Some(zone) = zone_name(zone) else { return false };
        let is_cut =
            expr.ty.data.text_length().is_none_or(|length| {
                length <= 19 + u32::from(precision) + u32::from(precision > 0)
            });
        if !is_cut {
            return false;
        }
        let mut moment = moment.take();
        self.expr(&mut moment);
        // A value without a zone is in the session's.
        let instant = match moment.ty.data {
            DataType::Timestamp { zoned: true, .. } => moment,
            _ => moment.redshift_cast(RedshiftType::TimestampTz),
        };
        let utc = ExprKind::AtTimeZone {
            operand: Box::new(instant),
            zone: Some(Box::new(Expr::string("UTC"))),
        };
        let local = call("CONVERT_TIMEZONE", [Expr::string(zone), utc.into()]);
        *operand = local.typed(DataType::Timestamp { precision, zoned: false });
        true
    }
}

/// Redshift's name for one of Teradata's zones.
fn zone_name(zone: &Expr) -> Option<String> {
    const NAMED: [(&str, &str); 17] = [
        ("GMT", "UTC"),
        ("Africa Egypt", "Africa/Cairo"),
        ("America Alaska", "America/Anchorage"),
        ("America Atlantic", "America/Halifax"),
        ("America Central", "America/Chicago"),
        ("America Eastern", "America/New_York"),
        ("America Mountain", "America/Denver"),
        ("America Newfoundland", "America/St_Johns"),
        ("America Pacific", "America/Los_Angeles"),
        ("Asia Israel", "Asia/Jerusalem"),
        ("Australia Central", "Australia/Adelaide"),
        ("Australia Eastern", "Australia/Sydney"),
        ("Australia Western", "Australia/Perth"),
        ("Europe Central", "Europe/Berlin"),
        ("Europe Eastern", "Europe/Athens"),
        ("Europe Western", "Europe/Lisbon"),
        ("Pacific New Zealand", "Pacific/Auckland"),
    ];
    let offset = match &zone.kind {
        ExprKind::Literal(Literal::Interval { value, .. }) => value.to_string(),
        ExprKind::Literal(Literal::String(name)) => {
            if let Some((_, iana)) = NAMED.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
                return Some((*iana).to_owned());
            }
            name.trim_start_matches("GMT").to_owned()
        }
        _ => zone.as_integer()?.to_string(),
    };
    let digits = offset.trim_start_matches(['+', '-']);
    // An offset in a zone's name counts westward.
    let west = if offset.starts_with('-') { '+' } else { '-' };
    let is_offset =
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    is_offset.then(|| format!("UTC{west}{digits}"))
}
