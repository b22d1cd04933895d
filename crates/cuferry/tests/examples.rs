//! Every public method has an example.

use std::fs;
use std::path::Path;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Each `pub fn` of the `public` types in a file or a folder, and whether its documentation has code.
fn methods(path: &Path, public: &[&str]) -> Vec<(String, bool)> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        // The back ends are private, and have an `Event` and a `Module` of their own.
        let entries = entries.filter(|entry| !entry.ends_with("backend"));
        return entries.flat_map(|entry| methods(&entry, public)).collect();
    }
    let (mut found, mut is_public, mut is_excused) = (Vec::new(), false, false);
    for line in fs::read_to_string(path).unwrap().lines() {
        if line.starts_with("impl") {
            is_public = words(line).any(|word| public.contains(&word));
        } else if is_public && line.starts_with("    pub ") && line.contains(" fn ") {
            found.push((format!("{}:{line}", path.display()), is_excused));
        }
        is_excused |= line.contains("```") || line.contains("#[doc(hidden)]");
        is_excused &= line.trim_start().starts_with(['/', '#']);
    }
    found
}

#[test]
fn every_public_method_has_an_example() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let exports = root.lines().filter(|line| line.starts_with("pub use ")).flat_map(words);
    let public = Vec::from_iter(
        exports.filter(|&word| word != "Pod" && word.starts_with(char::is_uppercase)),
    );

    let methods = methods(&source, &public);
    let lacking = Vec::from_iter(methods.iter().filter(|(_, has_example)| !has_example));
    assert!(methods.len() > 70 && lacking.is_empty(), "of {}: {lacking:#?}", methods.len());
}
