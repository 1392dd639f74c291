//! Respells a demangled name as GNU's demangler does, since that is what rocprofv3 shows and users paste.

const SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

pub(crate) fn respell(name: &str) -> String {
    let name = with_const_after_lambdas(&without_scope_return_types(name));
    SUFFIXES.iter().fold(name, |name, (cast, suffix)| with_suffixes(&name, cast, suffix))
}

/// `(unsigned long)2` becomes `2ul`.
fn with_suffixes(name: &str, cast: &str, suffix: &str) -> String {
    let mut parts = name.split(cast);
    let mut respelled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|character: char| character.is_ascii_digit() || character == '-');
        match &part[..part.len() - rest.len()] {
            "" => respelled.extend([cast, part]),
            number => respelled.extend([number, suffix, rest]),
        }
    }
    respelled
}

/// The demangler hangs a constant lambda's `const` on its first parameter, where a symbol never has one:
/// `{lambda(int const)#1}` becomes `{lambda(int)#1} const`.
fn with_const_after_lambdas(name: &str) -> String {
    let mut respelled = String::with_capacity(name.len());
    // For each open bracket, whether it is a lambda that is owed a `const`.
    let mut open = Vec::new();
    for character in name.chars() {
        if let (',' | ')', [.., ('{', is_owed), ('(', _)]) = (character, open.as_mut_slice())
            && let Some(before) = respelled.strip_suffix(" const")
        {
            respelled.truncate(before.len());
            *is_owed = true;
        }
        respelled.push(character);
        match character {
            '<' | '(' | '{' => open.push((character, false)),
            '>' | ')' | '}' => respelled.extend(open.pop().filter(|(_, is_owed)| *is_owed).map(|_| " const")),
            _ => {}
        }
    }
    respelled
}

/// Positions in the argument that is being written, at one depth of brackets.
#[derive(Clone, Copy)]
struct Argument {
    start: usize,
    last_word: usize,
}

impl Argument {
    fn at(start: usize) -> Self {
        Self { start, last_word: start }
    }
}

/// `void f<int>()::{lambda()#1}` loses its `void`: the function is only a scope there.
fn without_scope_return_types(name: &str) -> String {
    let mut respelled = String::with_capacity(name.len());
    let (mut argument, mut outer) = (Argument::at(0), Vec::new());
    for (index, character) in name.char_indices() {
        let (follows_template, follows_comma) = (respelled.ends_with('>'), respelled.ends_with(','));
        let rest = &name[index + character.len_utf8()..];
        respelled.push(character);
        match character {
            '<' | '(' | '{' => {
                outer.push((argument, character == '(' && follows_template));
                argument = Argument::at(respelled.len());
            }
            '>' | ')' | '}' => {
                let Some((enclosing, is_template_call)) = outer.pop() else { continue };
                argument = enclosing;
                if is_template_call && (rest.starts_with("::") || rest.starts_with(" const::")) {
                    respelled.drain(argument.start..argument.last_word);
                    argument = Argument::at(argument.start);
                }
            }
            ' ' if follows_comma => argument = Argument::at(respelled.len()),
            ' ' if !rest.starts_with("const::") => argument.last_word = respelled.len(),
            _ => {}
        }
    }
    respelled
}

#[cfg(test)]
mod tests {
    use crate::demangle;

    /// The expected names are c++filt's.
    #[test]
    fn names_are_spelled_as_gnu_does() {
        for (symbol, expected) in [
            ("_Z1fILm2ELj3ELln4ELs5ELi6EEvm", "void f<2ul, 3u, -4l, (short)5, 6>(unsigned long)"),
            ("_Z1fIZ1gIiEPcT_EUlvE_Evi", "void f<g<int>(int)::{lambda()#1}>(int)"),
            (
                "_Z1fIZ1gvEUlibE_EvRKT_",
                "void f<g()::{lambda(int, bool)#1}>(g()::{lambda(int, bool)#1} const&)",
            ),
            ("_Z1fIPFviEEvv", "void f<void (*)(int)>()"),
        ] {
            assert_eq!(demangle(symbol), expected);
        }
    }
}
