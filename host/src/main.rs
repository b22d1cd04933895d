//! The host program. `tour.rs` is what it runs with no arguments, and the place to start reading.

#[macro_use]
extern crate host;

mod blur;
mod doctor;
mod inspect;
mod lessons;
mod local_memory;
mod memory;
mod modify;
mod system;
mod tour;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use host::output;
use host::target::Target;

const EXAMPLES: &str = "\
Examples:
  host                                   a checked tour of symbols, launches and transfers
  host modify in.npy out.npy --add -3    add -3 to every element of a NumPy array
  host blur in.jpg out.png --sigma 4     blur an image
  host lesson copy-size                  make a classic CUDA mistake, and see it stopped
  host --device cuda:1                   take the tour on the second GPU
  host doctor                            find out why a GPU does not work

The benchmark is a program of its own: cargo run --release -p bench

Exit codes: 0 for success, 1 for a failure, 2 for a wrong command line.";

/// Runs Rust kernels on an NVIDIA GPU, or on the CPU in its place.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    #[command(flatten)]
    target: Target,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Add a number to every element of a NumPy array
    Modify {
        /// A .npy file of u8, i32, u32, i64, f32 or f64
        #[arg(value_name = "IN.npy")]
        input: PathBuf,
        /// Where the result goes; it may be IN.npy
        #[arg(value_name = "OUT.npy")]
        output: PathBuf,
        /// What to add. The array's type must be able to hold it. Integers wrap
        #[arg(long, value_name = "N", default_value = "1", allow_hyphen_values = true)]
        add: modify::Number,
    },
    /// Blur an image with a Gaussian
    Blur {
        /// A PNG or JPEG file
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// Where the result goes; its extension picks PNG or JPEG
        #[arg(value_name = "OUT")]
        output: PathBuf,
        /// The standard deviation in pixels, from 0 to 40
        #[arg(long, value_name = "S", default_value_t = 2.0, allow_hyphen_values = true)]
        sigma: f64,
    },
    /// List the lessons on classic CUDA faults, or run one
    Lesson {
        /// The lesson to run
        #[arg(value_parser = lessons::names())]
        name: Option<String>,
    },
    /// Print the embedded PTX
    Ptx,
    /// List the symbols and kernels of a PTX file
    Inspect {
        /// PTX from any compiler; without it, the embedded PTX
        file: Option<PathBuf>,
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    /// Check the driver and each GPU, and say how to mend what fails
    Doctor,
}

fn run(Arguments { target, command }: Arguments) -> Result<()> {
    match command {
        None => tour::run(&target.open()?),
        Some(Command::Modify { input, output, add }) => modify::run(&target, &input, &output, &add),
        Some(Command::Blur { input, output, sigma }) => blur::run(&target, &input, &output, sigma),
        Some(Command::Lesson { name: None }) => lessons::list(),
        Some(Command::Lesson { name: Some(name) }) => lessons::run(&name, target.open()?),
        Some(Command::Ptx) => output::print(format_args!("{}", kernels::MODULE.ptx())),
        Some(Command::Inspect { file, json }) => inspect::run(file.as_deref(), json),
        Some(Command::Doctor) => doctor::run(&target),
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error);
            ExitCode::FAILURE
        }
    }
}
