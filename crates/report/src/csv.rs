//! CSV that a spreadsheet can open safely.

use std::fmt;

/// Displays text as one quoted field. Text that a spreadsheet would run as a formula gains a leading `'`.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_formula = self.0.trim_start().starts_with(['=', '+', '-', '@']);
        let guard = if is_formula { "'" } else { "" };
        write!(formatter, "\"{guard}{}\"", wavetap_core::printable(self.0).replace('"', "\"\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_are_doubled_and_formulas_disarmed() {
        assert_eq!(format!("{},{}", Text("say \"hi\""), Text("=1+1")), r#""say ""hi""","'=1+1""#);
    }
}
