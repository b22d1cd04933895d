//! The parts of the host program that the benchmark uses too. Start reading at `main.rs`.

#![allow(missing_docs, reason = "it is public only for the two programs")]

pub mod files;
pub mod gaussian;
pub mod output;
pub mod target;
