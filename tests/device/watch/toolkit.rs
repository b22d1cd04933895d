//! Our verdicts and counts, beside those of NVIDIA's tools on a GPU.

use std::process::Command;
use std::{env, thread};

use cuferry::{AccessKind, FindingKind};
use race_kernels::costs;

use super::costs::{Transpose, report_of, transpose};
use super::{Rig, pairs};
use crate::common::Result;

/// Tells the test that runs under a tool what to do.
const TASK: &str = "CUFERRY_TEST_TASK";

/// Runs the calling test again under `tool`, and returns what they printed.
fn rerun_under(tool: &[&str], task: &str) -> String {
    let test = thread::current().name().unwrap().to_owned();
    let mut command = Command::new(tool[0]);
    command.args(&tool[1..]).arg(env::current_exe().unwrap());
    let output = command.args([&test, "--exact", "--ignored"]).env(TASK, task).output().unwrap();
    let [text, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(text.contains("1 passed"), "{text}\n{errors}");
    text
}

#[test]
#[ignore = "needs a GPU and compute-sanitizer"]
fn racecheck_finds_the_same_races_in_shared_memory() -> Result {
    // racecheck does not report these, in which one of the two accesses is an atomic update.
    const ONLY_OURS: [&str; 3] =
        ["count_before_zeroing", "read_while_counting", "maximum_of_each_round"];
    // It can miss these, although both accesses are in the machine code.
    const SOMETIMES: [&str; 2] = ["scan_writes_too_soon", "swap_with_partner"];
    // It looks at shared memory alone, and not at barriers or fences.
    let pairs = || pairs::ALL.iter().filter(|pair| pair.module == "shared");
    if let Ok(task) = env::var(TASK) {
        let (rig, data) = (Rig::on(test_support::gpu()), pairs::counting());
        return pairs().try_for_each(|pair| pair.run(&rig, task == "mended", &data).map(drop));
    }
    let tool = ["compute-sanitizer", "--tool=racecheck", "--print-limit=0"];
    let [broken, mended] = ["broken", "mended"].map(|task| rerun_under(&tool, task));

    let mut differences = Vec::new();
    for pair in pairs() {
        let verdicts =
            [&broken, &mended].map(|text| text.contains(&format!(" at {}+0x", pair.name)));
        println!("{:24} {:?}; racecheck on broken and mended: {verdicts:?}", pair.name, pair.kind);
        let is_expected = pair.kind == FindingKind::Race && !ONLY_OURS.contains(&pair.name);
        if verdicts[1] || (verdicts[0] != is_expected && !SOMETIMES.contains(&pair.name)) {
            differences.push(pair.name);
        }
    }
    assert_eq!(differences, [""; 0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU and ncu"]
fn ncu_counts_the_same_transactions() -> Result {
    const METRICS: [(&str, bool, AccessKind); 4] = [
        ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", false, AccessKind::Read),
        ("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", false, AccessKind::Write),
        ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", true, AccessKind::Read),
        ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", true, AccessKind::Write),
    ];
    let kernels: [Transpose; 3] = [costs::padded, costs::unpadded, costs::direct];
    if env::var(TASK).is_ok() {
        let rig = Rig::on(test_support::gpu());
        return kernels.into_iter().try_for_each(|kernel| transpose(&rig, kernel));
    }
    let metrics = METRICS.map(|(name, ..)| name).join(",");
    let tool = ["ncu", "--csv", "--clock-control=none", "--metrics", &metrics];
    let table = rerun_under(&tool, "transpose");

    let (rig, mut counts) = (Rig::counting_costs(), Vec::new());
    for kernel in kernels {
        transpose(&rig, kernel)?;
        let report = report_of(&rig);
        for (metric, is_shared, kind) in METRICS {
            let lines =
                report.lines.iter().filter(|line| (line.is_shared, line.kind) == (is_shared, kind));
            let ours: u64 = lines.map(|line| line.transactions).sum();
            let is_row = |row: &&str| {
                row.contains(&format!("\"{}\"", report.kernel)) && row.contains(metric)
            };
            let row = table.lines().find(is_row).unwrap_or_else(|| panic!("{table}"));
            let theirs: u64 = row.rsplit('"').nth(1).unwrap().replace(',', "").parse().unwrap();
            println!("{:9} {metric}: ours {ours}, ncu's {theirs}", report.kernel);
            counts.push((ours, theirs));
        }
    }
    assert!(counts.iter().all(|(ours, theirs)| ours == theirs));
    Ok(())
}
