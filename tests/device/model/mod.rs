//! Random programs must give what they would give one step at a time: the same values, and the same
//! panics to the same readers.
//!
//! Several host threads each run a `Program` on one device. An *operation* does something to the
//! device, and the same to what the program expects of it. To add one, write a function and give it a
//! weight in the `OPERATIONS` of its file.

mod algorithms;
mod choices;
mod expected;
mod launches;
mod lifetimes;
mod program;
mod replays;
mod symbols;
mod transfers;

use std::{env, thread};

use program::{Commons, Program};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use test_kernels::model::{TALLY, tally};

use crate::common::*;

const THREADS: usize = 4;

/// How often it is chosen, and what it does.
type Operation = (u32, fn(&mut Program) -> Result);

/// Says how to repeat a run, if that fails.
struct Place {
    seed: u64,
    thread: usize,
    step: usize,
}

impl Drop for Place {
    fn drop(&mut self) {
        if thread::panicking() {
            let Self { seed, thread, step } = self;
            eprintln!("the model failed with CUFERRY_SEED={seed}, in thread {thread}, step {step}");
        }
    }
}

/// Returns how many launches it added to the shared tally.
fn run_program(commons: &Commons, mut place: Place, rng: SmallRng, steps: usize) -> u32 {
    let operations = [
        algorithms::OPERATIONS,
        launches::OPERATIONS,
        lifetimes::OPERATIONS,
        replays::OPERATIONS,
        symbols::OPERATIONS,
        transfers::OPERATIONS,
    ]
    .concat();
    let mut program = Program::new(commons, rng).unwrap();
    while place.step < steps {
        let (_, operation) = operations.choose_weighted(&mut program.rng, |entry| entry.0).unwrap();
        operation(&mut program).unwrap();
        place.step += 1;
    }
    program.check_everything().unwrap();

    // If poison took over, or never arose, one half of the model would go untested.
    let (clean, spoiled) = (program.panics.clean_reads, program.panics.spoiled_reads);
    assert!(clean > steps / 10 && spoiled > steps / 200, "{clean} clean reads, {spoiled} spoiled");
    program.shared_launches
}

fn run_programs(seed: u64, operations: usize) -> Result {
    let (device, module, stream) = load_test_kernels(test_support::device_with(|options| {
        // With chunks this small, the longer transfers take the staging ring.
        options.chunk_bytes = 512;
        options.checking = false;
    }));
    let mut rng = SmallRng::seed_from_u64(seed);
    let values = random(program::LEN, rng.random());
    let (input, tally) = (stream.upload(&values)?, module.kernel(tally)?);
    let foreign = test_support::device().stream()?;
    let commons = &Commons { device, stream, foreign, tally, input, values };

    let launches: u32 = thread::scope(|scope| {
        let threads: [_; THREADS] = std::array::from_fn(|thread| {
            let (place, rng) = (Place { seed, thread, step: 0 }, SmallRng::from_rng(&mut rng));
            scope.spawn(move || run_program(commons, place, rng, operations / THREADS))
        });
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    let counted = module.symbol(&TALLY).and_then(|tally| tally.read(&commons.stream));
    assert_eq!(counted.map_err(|error| error.to_string()), Ok(launches), "CUFERRY_SEED={seed}");
    Ok(())
}

#[test]
fn random_programs_match_a_sequential_model() -> Result {
    run_programs(0, 20_000)
}

#[test]
#[ignore = "needs a GPU"]
fn a_million_random_operations_match_a_sequential_model() -> Result {
    test_support::gpu();
    let seed = env::var("CUFERRY_SEED").map_or(Ok(1), |seed| seed.parse());
    run_programs(seed.expect("CUFERRY_SEED must be a whole number"), 1_000_000)
}
