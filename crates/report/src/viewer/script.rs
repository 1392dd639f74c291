//! Joins the JavaScript modules into one script, so that a build needs no bundler.
//!
//! Each module becomes a function that runs once and returns its exports. That takes only two forms:
//! `import { a, b } from "./name.js";` on one line, and `export` before a declaration.

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../web/src/", $name, ".js")))),*]
    };
}

/// Each module comes after those that it imports.
#[rustfmt::skip]
const MODULES: &[(&str, &str)] = modules![
    // Foundations
    "dom", "numbers", "blobs", "store", "palette", "theme", "tabs", "splitter", "rows", "grid", "histogram", "syntax",
    // The data of a dispatch
    "executions", "track", "chart", "calls", "profile", "stretch", "selection", "context", "tours", "subjects",
    // The timeline
    "arrangement", "layout", "labels", "raster", "painter", "plot", "gestures", "navigation", "timeline", "scenes",
    // The other panes
    "host", "picker", "bound", "inspector", "summary", "arrows", "listing", "source", "loops", "waves", "flame",
    "details", "about", "diff", "main",
];

pub(super) fn joined() -> String {
    let wrapped = MODULES.iter().map(|(name, source)| wrap(name, source));
    wrapped.fold("const modules = {};\n".to_owned(), |script, module| script + &module)
}

fn wrap(name: &str, source: &str) -> String {
    let mut body = String::new();
    let mut exports = Vec::new();
    for line in source.lines() {
        if let Some((names, module)) = import(line) {
            body += &format!("const {names} = modules.{module};");
        } else if let Some(declaration) = line.strip_prefix("export ") {
            exports.extend(declared_name(declaration));
            body += declaration;
        } else {
            body += line;
        }
        body.push('\n');
    }
    format!("modules.{name} = (() => {{\n{body}return {{ {} }};\n}})();\n", exports.join(", "))
}

fn import(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("import ")?.strip_suffix(".js\";")?.split_once(" from \"./")
}

fn declared_name(declaration: &str) -> Option<&str> {
    let mut words = declaration.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.find(|word| !["async", "class", "const", "function"].contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_and_exports_become_plain_declarations() {
        let source = "import { a } from \"./x.js\";\nexport async function b_1() {}\nexport const C = a;\n";
        let body = "const { a } = modules.x;\nasync function b_1() {}\nconst C = a;\nreturn { b_1, C };\n";
        assert_eq!(wrap("y", source), format!("modules.y = (() => {{\n{body}}})();\n"));
    }

    #[test]
    fn every_import_names_an_earlier_module() {
        for (position, (name, source)) in MODULES.iter().enumerate() {
            for line in source.lines().filter(|line| line.starts_with("import")) {
                let earlier = |(_, module)| MODULES[..position].iter().any(|(other, _)| *other == module);
                assert!(import(line).is_some_and(earlier), "{name}.js: {line}");
            }
        }
    }

    #[test]
    fn the_script_cannot_end_its_own_element() {
        let script = joined().to_lowercase();
        assert!(!script.contains("</script") && !script.contains("<!--"));
    }
}
