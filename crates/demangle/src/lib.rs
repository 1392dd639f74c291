//! C++ names, for people.
#![forbid(unsafe_code)]

mod gnu_style;

use std::borrow::Cow;
use std::{fmt, thread};

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// Substitutions let a short symbol stand for an enormous name.
const MAX_DEMANGLED_BYTES: usize = 1 << 18;
/// The nesting that any thread's stack has room for.
const USUAL_DEPTH: u32 = 64;
/// Template libraries such as Composable Kernel nest much deeper.
const MAX_DEPTH: u32 = 512;
const LARGE_STACK_BYTES: usize = 32 << 20;

/// The C++ name that a symbol stands for, spelled as rocprofv3 and c++filt do.
///
/// Any other symbol, and one that is too long, comes back as it is.
///
/// ```
/// assert_eq!(wavetap_demangle::demangle("_Z4axpyIfEvPT_"), "void axpy<float>(float*)");
/// ```
pub fn demangle(symbol: &str) -> Cow<'_, str> {
    if !symbol.starts_with("_Z") {
        return Cow::Borrowed(symbol);
    }
    let on_a_large_stack = || {
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(LARGE_STACK_BYTES);
            builder.spawn_scoped(scope, || demangle_to_depth(symbol, MAX_DEPTH)).ok()?.join().ok()?
        })
    };
    demangle_to_depth(symbol, USUAL_DEPTH).or_else(on_a_large_stack).map_or(Cow::Borrowed(symbol), Cow::Owned)
}

fn demangle_to_depth(symbol: &str, depth: u32) -> Option<String> {
    let parsed = Symbol::new_with_options(symbol, &ParseOptions::default().recursion_limit(depth)).ok()?;
    let mut name = Bounded(String::new());
    parsed.structured_demangle(&mut name, &DemangleOptions::new().recursion_limit(depth)).ok()?;
    Some(gnu_style::respell(&name.0))
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_DEMANGLED_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

/// A demangled name without its return type, template arguments and parameters, to fit a table.
///
/// ```
/// assert_eq!(wavetap_demangle::short_name("void at::fill<4, at::Op<int> >(int, float*)"), "at::fill");
/// ```
pub fn short_name(demangled: &str) -> String {
    let name = demangled.replace("(anonymous namespace)::", "");
    let mut depth = 0_usize;
    let mut outside = String::new();
    for (index, character) in name.char_indices() {
        // An operator's own brackets would unbalance the count.
        if depth == 0 && outside.ends_with("operator") && !character.is_alphanumeric() && character != '_' {
            let rest = &name[index..];
            let symbol =
                if rest.starts_with("()") { "()" } else { rest.split(['(', ' ']).next().unwrap_or(rest) };
            outside.push_str(symbol);
            break;
        }
        match character {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(character),
            _ => {}
        }
    }
    let is_signature = name.contains(['(', '<']);
    let last_word = outside.split_whitespace().rfind(|word| *word != "const").filter(|_| is_signature);
    last_word.map_or_else(|| demangled.to_owned(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_keep_what_tells_functions_apart() {
        for (long, short) in [
            ("gemm_kernel", "gemm_kernel"),
            ("void (anonymous namespace)::scan<float>(float*) [clone .kd]", "scan"),
            ("Tile<4>::load(int) const", "Tile::load"),
            ("at::Mul<float>::operator()(float, float) const", "at::Mul::operator()"),
            ("Vec::operator<(Vec)", "Vec::operator<"),
            ("not a signature", "not a signature"),
        ] {
            assert_eq!(short_name(long), short);
        }
    }

    #[test]
    fn a_name_that_doubles_with_each_substitution_stays_mangled() {
        let levels: String =
            "0123456789ABCDEFGHIJKLMNOPQRSTUV".chars().map(|id| format!("S_IS{id}_S{id}_E")).collect();
        let symbol = format!("_Z1f1AIiiE{levels}");
        assert!(demangle("_Z1f1AIiiES_IS0_S0_E").starts_with("f(A<int, int>, A<A<int, int>"));
        assert_eq!(demangle(&symbol), symbol);
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let symbol = format!("_Z1f{}i", "P".repeat(100_000));
        assert_eq!(demangle(&symbol), symbol);
    }
}
