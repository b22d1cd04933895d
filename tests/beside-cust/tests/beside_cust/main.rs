//! How cuferry fits together with `cust`, and with other users of the driver. No test needs a GPU.

// They look into ELF files, and use what only its loader can do.
#![cfg(target_os = "linux")]

mod coverage;
mod exports;
mod loading;
mod tools;
