//! `to-ptx CRATE WORK_DIR` prints a device crate's PTX. Checks run it with the settings that they try.

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let [crate_dir, work_dir] = &arguments[..] else {
        eprintln!("usage: to-ptx CRATE WORK_DIR");
        return ExitCode::from(2);
    };
    match cuferry_build::Builder::new(crate_dir).compile(work_dir) {
        Ok(compiled) => {
            print!("{}", compiled.ptx);
            eprintln!("it reads the variables {:?}", compiled.variables);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
