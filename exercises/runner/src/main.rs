//! Builds and checks the first unsolved exercise.

mod course;

use std::env;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use crate::course::Exercise;

const USAGE: &str = "\
usage: cargo run -p exercises                     check the first unsolved exercise
       cargo run -p exercises -- NUMBER           check that one
       cargo run -p exercises -- hint [NUMBER]    show a hint
       cargo run -p exercises -- list             show them all";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let arguments =
        Vec::from_iter(env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => return check_from_first_unsolved(),
        ["hint"] => hint(course::first_unsolved().context("every exercise is solved")?),
        ["hint", which] => hint(find(which)?),
        ["list"] => {
            for exercise in course::all() {
                println!(
                    "{:6} {}",
                    if exercise.is_solved() { "solved" } else { "" },
                    exercise.file()
                );
            }
        }
        ["help" | "--help" | "-h"] => println!("{USAGE}"),
        [which] => {
            let exercise = find(which)?;
            return Ok(conclude(exercise, check(exercise)?));
        }
        _ => bail!("too many arguments\n{USAGE}"),
    }
    Ok(ExitCode::SUCCESS)
}

fn find(which: &str) -> Result<Exercise> {
    course::all().find(|exercise| exercise.is_called(which)).with_context(|| {
        format!(
            "there is no exercise `{which}`: they run from 1 to {}\n{USAGE}",
            course::all().count()
        )
    })
}

fn hint(exercise: Exercise) {
    println!("Hint for {}:\n\n{}", exercise.file(), exercise.hint);
}

fn check_from_first_unsolved() -> Result<ExitCode> {
    while let Some(exercise) = course::first_unsolved() {
        let has_passed = check(exercise)?;
        // Each check is a build, so go on only to an exercise that has been worked on.
        if !has_passed || course::first_unsolved().is_some_and(Exercise::has_todo) {
            return Ok(conclude(exercise, has_passed));
        }
    }
    println!(
        "\n{}\nAll solved. `cargo run -p new-project -- ../my-project` starts a project of your own.",
        progress()
    );
    Ok(ExitCode::SUCCESS)
}

/// Builds the checks around the learner's file, and runs them.
fn check(exercise: Exercise) -> Result<bool> {
    let source = exercise.source()?;
    let patience = if course::has_begun() { "" } else { " (the first build takes a few minutes)" };
    println!("Checking {}{patience}\n", exercise.file());
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["run", "--quiet", "--package", "exercise-checks", "--", exercise.name])
        .env("CUFERRY_EXERCISES", exercise.name)
        .current_dir(course::root())
        .status()
        .context("cannot run cargo")?;
    exercise.record(status.success().then_some(&source))?;
    Ok(status.success())
}

fn conclude(exercise: Exercise, has_passed: bool) -> ExitCode {
    println!("\n{}", progress());
    if !has_passed {
        let (file, number) = (exercise.file(), exercise.number());
        println!(
            "Edit {file} and run this again. For a hint: cargo run -p exercises -- hint {number}"
        );
        return ExitCode::FAILURE;
    }
    println!("Compare yours with exercises/solutions/{}.rs", exercise.name);
    if let Some(next) = course::first_unsolved() {
        println!("Next: {}", next.file());
    }
    ExitCode::SUCCESS
}

fn progress() -> String {
    let bar = String::from_iter(
        course::all().map(|exercise| if exercise.is_solved() { '#' } else { '.' }),
    );
    format!("[{bar}] {} of {} solved", bar.matches('#').count(), bar.len())
}
