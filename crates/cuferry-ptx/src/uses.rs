//! Which declarations mention which others.

use std::collections::{HashMap, HashSet};

/// A graph with one node for each declaration at module scope.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Uses {
    /// The latest node that declares each name. A definition replaces its prototype.
    node_of: HashMap<String, usize>,
    /// The names that each node mentions, its own included.
    mentions: Vec<Vec<String>>,
    /// The names that each node declares.
    names: Vec<Vec<String>>,
    /// What the declaration being read has declared so far.
    declared: Vec<String>,
}

impl Uses {
    /// Notes that the declaration being read declares `name`.
    pub fn declare(&mut self, name: &str) {
        self.node_of.insert(name.to_owned(), self.mentions.len());
        self.declared.push(name.to_owned());
    }

    /// Ends that declaration, which mentions `names`. PTX declares a name before its use, so an
    /// unknown one belongs to the language, as `WARP_SZ` does.
    pub fn end_declaration(&mut self, names: HashSet<&str>) {
        let known = names.into_iter().filter(|&name| self.node_of.contains_key(name));
        let mut names: Vec<_> = known.map(str::to_owned).collect();
        self.names.push(self.declared.clone());
        names.append(&mut self.declared);
        names.sort_unstable();
        self.mentions.push(names);
    }

    /// For each node, whether it declares one of `roots` or something that they reach.
    pub fn needed_for(&self, roots: &[&str]) -> Vec<bool> {
        let reached: HashSet<_> = roots.iter().flat_map(|root| self.reachable_from(root)).collect();
        let is_needed = |names: &Vec<String>| names.iter().any(|name| reached.contains(&**name));
        self.names.iter().map(is_needed).collect()
    }

    pub fn reachable_from(&self, name: &str) -> HashSet<&str> {
        let (mut names, mut visited) = (HashSet::new(), HashSet::new());
        let mut pending = Vec::from_iter(self.node_of.get(name));
        while let Some(&node) = pending.pop() {
            if visited.insert(node) {
                names.extend(self.mentions[node].iter().map(String::as_str));
                pending.extend(self.mentions[node].iter().map(|name| &self.node_of[name]));
            }
        }
        names
    }
}
