//! The port gives the original's result, with its fields and hardly more lines.

use std::process::Command;

const ORIGINAL: &str = include_str!("../src/bin/with_rayon.rs");
const PORT: [&str; 3] = [
    include_str!("../gpu/src/lib.rs"),
    include_str!("../src/main.rs"),
    include_str!("../build.rs"),
];

fn energy_from(program: &str) -> f64 {
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .trim()
        .strip_prefix("total energy: ")
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn both_programs_find_the_same_energy() {
    let [original, port] =
        [env!("CARGO_BIN_EXE_with_rayon"), env!("CARGO_BIN_EXE_particles")].map(energy_from);
    assert!(original > 1e6 && (original - port).abs() <= 0.011, "{original} and {port}");
}

#[test]
fn the_port_keeps_the_types_and_adds_at_most_15_lines() {
    let ported = PORT[0].replace("pub ", "").replace(", DeviceCopy", "");
    let types_and_methods =
        &ORIGINAL[ORIGINAL.find("const ").unwrap()..ORIGINAL.find("fn main").unwrap()];
    assert!(ported.contains(types_and_methods));
    assert!(PORT.concat().lines().count() <= ORIGINAL.lines().count() + 15);
}
