//! Printing that cannot panic, in colour only on a terminal.

use std::fmt::{self, Display};
use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

/// `println!`, but a failure is returned from the calling function.
#[macro_export]
macro_rules! say {
    ($($argument:tt)*) => {
        $crate::output::print(format_args!("{}\n", format_args!($($argument)*)))?
    };
}

/// A reader that has gone, as in `host ptx | head`, has had all that it wants. That is no failure.
pub fn print(text: fmt::Arguments) -> Result<()> {
    let mut stdout = anstream::stdout();
    match stdout.write_fmt(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn error(error: &anyhow::Error) {
    // If even this fails, the exit code is all that is left.
    _ = writeln!(anstream::stderr(), "{}: {error:#}", bad("error"));
}

pub fn good(text: impl Display) -> String {
    styled(AnsiColor::Green.on_default().bold(), text)
}

pub fn bad(text: impl Display) -> String {
    styled(AnsiColor::Red.on_default().bold(), text)
}

pub fn bold(text: impl Display) -> String {
    styled(Style::new().bold(), text)
}

fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Every line of `text`, moved right by `columns`.
pub fn indent(columns: usize, text: impl Display) -> String {
    let lines: Vec<_> =
        text.to_string().lines().map(|line| format!("{:columns$}{line}", "")).collect();
    lines.join("\n")
}
