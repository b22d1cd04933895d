//! Device code that only the tests run. Each module goes with the tests of the same name.

#![no_std]
#![allow(missing_docs, reason = "a kernel's test says what it is for")]

pub mod algorithms;
pub mod generics;
