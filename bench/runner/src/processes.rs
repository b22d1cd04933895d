//! Measuring in other processes: the baseline, and fresh copies of this program.
//!
//! What the driver takes for a small call is steady within a process, and can be a third more in the
//! next one. More repeats in one process do not even that out, so the small rows get several processes.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::figures::Figures;
use crate::parts::Part;

/// For each side. It is odd, so that a median is a figure that some process measured.
const PROCESSES: usize = 7;

/// This program again. It gets the same command line, and so the same device and PTX.
pub fn ours(parts: &[Part]) -> Result<Command> {
    let mut command = Command::new(env::current_exe().context("cannot find this program's file")?);
    command.args(env::args_os().skip(1));
    command.args(parts.iter().map(|part| format!("--part={}", part.name())));
    Ok(command)
}

/// The compiled `bench/baseline.cu` or `bench/pytorch.py`, on the GPU with the number `ordinal`. The one takes the
/// names of parts, and the other those of rows.
pub fn baseline(
    program: &Path,
    ordinal: u32,
    names: impl Iterator<Item: AsRef<OsStr>>,
) -> Result<Command> {
    let tried = || format!("cannot run the baseline {}", program.display());
    let mut command = Command::new(program.canonicalize().with_context(tried)?);
    command.arg(ordinal.to_string()).args(names);
    Ok(command)
}

/// Runs `command` to its end, and reads the figures that it prints.
pub fn measure(command: &mut Command) -> Result<Figures> {
    run(command, Figures::from_json)
}

/// The same, for a program that prints one line with our figures and then one with the peer's.
pub fn measure_both(command: &mut Command) -> Result<(Figures, Figures)> {
    run(command, |output| {
        let (ours, theirs) = str::from_utf8(output)?.split_once('\n').unwrap_or_default();
        Ok((Figures::from_json(ours.as_bytes())?, Figures::from_json(theirs.as_bytes())?))
    })
}

fn run<T>(command: &mut Command, read: impl Fn(&[u8]) -> Result<T>) -> Result<T> {
    let tried = format!("cannot measure with {}", command.get_program().display());
    let output = command.stderr(Stdio::inherit()).output().context(tried.clone())?;
    ensure!(output.status.success(), "{tried}: it ended with {}", output.status);
    read(&output.stdout).context(tried)
}

/// Each side's medians. The sides take turns, so that a slow spell of the machine hits both.
pub fn alternate(mut ours: Command, mut theirs: Command) -> Result<(Figures, Figures)> {
    let turns = (0..PROCESSES).map(|_| Ok((measure(&mut ours)?, measure(&mut theirs)?)));
    let (ours, theirs): (Vec<_>, Vec<_>) = turns.collect::<Result<_>>()?;
    Ok((Figures::medians(&ours)?, Figures::medians(&theirs)?))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    /// A program that adds its `name` to the file `log`, and reports the next of `values` as a row.
    fn side(log: &Path, name: &str, values: &str) -> Command {
        let script = r#"
            log=$1 name=$2
            echo "$name" >>"$log"
            shift $(($(grep -c "$name" "$log") + 1))
            echo "{\"rows\": [{\"name\": \"launch\", \"value\": $1, \"unit\": \"µs\"}]}""#;
        let mut command = Command::new("sh");
        command.args(["-c", script, "sh"]).arg(log).arg(name).args(values.split(' '));
        command
    }

    #[test]
    fn the_sides_take_turns_and_each_gets_the_median_of_its_processes() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let (ours, theirs) = alternate(
            side(log.path(), "rust", "22 16 17 90 15 18 23"),
            side(log.path(), "c++", "1 30 25 24 26 27 21"),
        )
        .unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "rust\nc++\n".repeat(PROCESSES));
        assert_eq!((ours.value("launch"), theirs.value("launch")), (Some(18.0), Some(25.0)));
        assert_eq!(ours.get("launch").unwrap().processes, [22., 16., 17., 90., 15., 18., 23.]);
    }

    #[test]
    fn a_program_that_times_both_sides_prints_ours_first() {
        let line = r#"{"rows": [{"name": "call", "value": %s, "unit": "µs"}]}\n"#;
        let (ours, theirs) = measure_both(Command::new("printf").args([line, "5", "6"])).unwrap();
        assert_eq!((ours.value("call"), theirs.value("call")), (Some(5.0), Some(6.0)));
        assert!(measure_both(Command::new("printf").args([line, "5"])).is_err());
    }

    #[test]
    fn a_process_that_prints_no_figure_ends_the_measuring() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let ended = alternate(side(log.path(), "rust", "1 2 3"), side(log.path(), "c++", "1 null"));
        assert!(format!("{:#}", ended.err().unwrap()).contains("lacks `rows`"));
        assert_eq!(fs::read_to_string(&log).unwrap(), "rust\nc++\n".repeat(2));
    }
}
