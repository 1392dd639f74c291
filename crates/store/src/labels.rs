use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::Origin;

/// The fewest words that tell some dispatches apart, for an overview of them.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    shows_agent: bool,
    shows_process: bool,
    /// How many leading components all paths share, if only the paths tell some apart.
    shared_components: Option<usize>,
}

impl Labels {
    /// Labels for these dispatches.
    pub fn new<'a>(origins: impl IntoIterator<Item = &'a Origin>) -> Self {
        let origins: Vec<&Origin> = origins.into_iter().collect();
        let mut labels = Self {
            shows_agent: origins.iter().map(|it| it.agent).collect::<HashSet<_>>().len() > 1,
            shows_process: origins.iter().map(|it| &it.process).collect::<HashSet<_>>().len() > 1,
            shared_components: None,
        };
        let mut paths = HashMap::new();
        let needs_paths = origins.iter().any(|origin| {
            let label = labels.of(origin);
            label.is_empty() || *paths.entry(label).or_insert(&origin.path) != &origin.path
        });
        labels.shared_components = needs_paths.then(|| shared_components(&origins));
        labels
    }

    /// Such as `dispatch 5`, `dispatch 5, process 382` or `before: dispatch 5`.
    pub fn of(&self, origin: &Origin) -> String {
        let numbers = [
            origin.dispatch.map(|dispatch| format!("dispatch {dispatch}")),
            origin.agent.filter(|_| self.shows_agent).map(|agent| format!("agent {agent}")),
            origin
                .process
                .as_ref()
                .filter(|_| self.shows_process)
                .map(|process| format!("process {process}")),
        ];
        let numbers = numbers.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let Some(shared) = self.shared_components else { return numbers };
        let path: PathBuf = origin.path.iter().skip(shared).collect();
        if numbers.is_empty() { path.display().to_string() } else { format!("{}: {numbers}", path.display()) }
    }
}

/// It leaves each path at least its last component.
fn shared_components(origins: &[&Origin]) -> usize {
    let first = origins.first().map_or(Path::new(""), |origin| &origin.path);
    let shared_with = |origin: &&Origin| {
        let folder = origin.path.parent().unwrap_or(Path::new(""));
        folder.iter().zip(first).take_while(|(own, other)| own == other).count()
    };
    origins.iter().map(shared_with).min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(origins: &[(&str, Option<u64>, &str)]) -> Vec<String> {
        let origin = |&(path, dispatch, process): &(&str, _, &str)| Origin {
            path: path.into(),
            dispatch,
            process: dispatch.map(|_| process.to_owned()),
            agent: dispatch.map(|_| 7),
        };
        let origins: Vec<Origin> = origins.iter().map(origin).collect();
        let labels = Labels::new(&origins);
        origins.iter().map(|origin| labels.of(origin)).collect()
    }

    #[test]
    fn a_label_has_only_what_differs() {
        assert_eq!(labels(&[("a", Some(1), "9"), ("b", Some(2), "9")]), ["dispatch 1", "dispatch 2"]);
        assert_eq!(labels(&[("a", Some(1), "8"), ("b", Some(1), "9")])[1], "dispatch 1, process 9");
    }

    #[test]
    fn the_folder_is_named_when_nothing_else_differs() {
        let twins = [("runs/before", Some(1), "9"), ("runs/after/x", Some(1), "9")];
        assert_eq!(labels(&twins), ["before: dispatch 1", "after/x: dispatch 1"]);
        assert_eq!(labels(&[("runs/a", None, ""), ("runs/a/b.att", None, "")]), ["a", "a/b.att"]);
    }
}
