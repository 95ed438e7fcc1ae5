//! Prints literals.

use terashift_ir::Literal;

use crate::printer::Printer;

impl Printer<'_> {
    pub fn literal(&mut self, literal: &Literal) {
        let (keyword, value) = match literal {
            Literal::Null => return self.text("NULL"),
            Literal::Boolean(value) => return self.text(if *value { "TRUE" } else { "FALSE" }),
            Literal::Number(digits) => return self.text(digits),
            Literal::Bytes(bytes) => {
                self.text("FROM_HEX('");
                bytes.iter().for_each(|byte| self.display(format_args!("{byte:02X}")));
                return self.text("')");
            }
            Literal::String(value) => ("", value),
            Literal::Date(value) => ("DATE ", value),
            Literal::Time(value) => (if has_offset(value) { "TIMETZ " } else { "TIME " }, value),
            Literal::Timestamp(value) => {
                (if has_offset(value) { "TIMESTAMPTZ " } else { "TIMESTAMP " }, value)
            }
            Literal::Interval { value, .. } => ("INTERVAL ", value),
        };
        self.text(keyword);
        self.string(value);
        if let Literal::Interval { interval, .. } = literal {
            self.display(format_args!(" {}", interval.leading));
            if interval.trailing != interval.leading {
                self.display(format_args!(" TO {}", interval.trailing));
            }
        }
    }
}

/// Redshift would ignore a zone in a literal whose keyword has none.
fn has_offset(literal: &str) -> bool {
    literal.split_once(':').is_some_and(|(_, after_hours)| after_hours.contains(['+', '-']))
}
