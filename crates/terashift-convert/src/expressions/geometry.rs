//! ST_GEOMETRY's constructor. Its methods are mappings like any function's.

use terashift_ir::Expr;

use super::forms::{call, constant_text};
use super::{Converter, Rewritten};

impl Converter<'_, '_> {
    pub(super) fn geometry(&mut self, args: Vec<Expr>) -> Rewritten {
        let is_point = args
            .first()
            .and_then(constant_text)
            .is_some_and(|kind| kind.eq_ignore_ascii_case("ST_Point"));
        match &args[..] {
            [_, x, y] if is_point => {
                Ok(call("ST_Point", [self.float(x.clone())?, self.float(y.clone())?]))
            }
            [text] | [text, _] if text.ty.data.is_text() => Ok(Expr::call("ST_GeomFromText", args)),
            [bytes] | [bytes, _] if bytes.ty.data.is_binary() => {
                let hex = call("TO_HEX", [bytes.clone()]);
                Ok(Expr::call(
                    "ST_GeomFromWKB",
                    std::iter::once(hex).chain(args.into_iter().skip(1)).collect(),
                ))
            }
            _ => Err(self
                .manual("no-equivalent", "this form of ST_GEOMETRY has no Redshift equivalent")
                .with_remedy("Build the shape from well-known text with ST_GeomFromText.")),
        }
    }
}
