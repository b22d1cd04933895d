//! How cuferry fits together with `cust`, and with other users of the driver. No test needs a GPU.

mod coverage;
mod exports;
mod loading;
mod tools;
