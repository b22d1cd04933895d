//! `host lesson`: six classic CUDA faults, each made for real and then mended.

mod copy_size;
mod illegal_access;
mod invalid_symbol;
mod races;
mod symbol_to_symbol;
mod symbol_write;

use std::fmt::Debug;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;

use host::output::{bad, bold, good, indent};
use host::target::Workbench;

type Lesson = fn(&mut Workbench) -> Result<()>;

const LESSONS: [(&str, &str, Lesson); 6] = [
    ("invalid-symbol", "why CUDA says \"invalid device symbol\"", invalid_symbol::run),
    (
        "symbol-write",
        "a write to a symbol that does nothing, or the wrong thing",
        symbol_write::run,
    ),
    ("symbol-to-symbol", "the copy that CUDA has no call for", symbol_to_symbol::run),
    ("illegal-access", "an illegal memory access that is blamed on a copy", illegal_access::run),
    ("copy-size", "a download that overruns the host's memory", copy_size::run),
    ("races", "threads that share a cell, and a test that passes by luck", races::run),
];

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(LESSONS.map(|(name, ..)| name))
}

pub fn list() -> Result<()> {
    for (name, subject, _) in LESSONS {
        say!("{} {subject}", bold(format!("{name:17}")));
    }
    say!("\nRun one with `host lesson NAME`. Each is a short file in host/src/lessons.");
    Ok(())
}

pub fn run(name: &str, mut bench: Workbench) -> Result<()> {
    let (_, subject, lesson) =
        LESSONS.into_iter().find(|lesson| lesson.0 == name).context("there is no such lesson")?;
    say!("{}: {subject}\ndevice: {}", bold(name), bench.device.info());
    lesson(&mut bench)
}

/// Starts a part of a lesson.
fn part(task: &str, in_cuda: &str) -> Result<()> {
    say!("\n{}\n  CUDA C++: {in_cuda}", bold(task));
    Ok(())
}

/// Shows the error of a mistake, which has to be one.
fn refused<T>(outcome: cuferry::Result<T>) -> Result<()> {
    let Err(error) = outcome else { bail!("the mistake was not caught") };
    say!("  {}\n{}", bad("Here it is an error:"), indent(4, error));
    Ok(())
}

/// Shows a value, which has to be the expected one.
fn verified<T: PartialEq + Debug>(what: &str, value: T, expected: T) -> Result<()> {
    ensure!(value == expected, "{what}: {value:?}, but it should be {expected:?}");
    say!("  {} {what}: {value:?}", good("ok"));
    Ok(())
}

/// Shows the first error that a compile-fail test has on record, so that the text cannot drift.
macro_rules! does_not_compile {
    ($case:literal) => {
        $crate::lessons::show_diagnostic(include_str!(concat!(
            "../../../tests/compiler/compile_fail/",
            $case,
            ".stderr"
        )))
    };
}
use does_not_compile;

fn show_diagnostic(diagnostics: &str) -> Result<()> {
    let first = diagnostics.split("\n\n").next().unwrap_or_default();
    // What follows these lines is about the library's source, not about the mistake.
    let is_aside = |line: &str| {
        ["note:", "help: the trait", "help: the following", "= help: the"]
            .iter()
            .any(|aside| line.trim_start().starts_with(aside))
    };
    let lines: Vec<_> = first.lines().take_while(|line| !is_aside(line)).collect();
    say!("  {}\n{}", bad("Here it does not compile:"), indent(4, lines.join("\n")));
    Ok(())
}
