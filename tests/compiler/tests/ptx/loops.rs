//! A `for` loop compiles as well as the `while` that one would write by hand.

use crate::common::*;

/// Each is a name, then the `for` and its `while`. `BODY` uses `i`, and `a` and `b` are slices.
const PAIRS: [(&str, &str, &str); 12] = [
    ("range", "for i in 0..n { BODY }", "let mut i = 0; while i < n { BODY; i += 1 }"),
    ("inclusive", "for i in 1..=n { BODY }", "let mut i = 1; while i <= n { BODY; i += 1 }"),
    (
        "breaking",
        "for i in 1..=500 { BODY; if sum > 4.0 { break } }",
        "let mut i = 1; while i <= 500 { BODY; if sum > 4.0 { break } i += 1 }",
    ),
    ("reversed", "for i in (0..n).rev() { BODY }", "let mut i = n; while i > 0 { i -= 1; BODY }"),
    (
        "countdown",
        "for i in (1..=n).rev() { BODY }",
        "let mut i = n; while i >= 1 { BODY; i -= 1 }",
    ),
    (
        "signed",
        "for j in -(n as i32)..=n as i32 { let i = j as usize; BODY }",
        "let mut j = -(n as i32); while j <= n as i32 { let i = j as usize; BODY; j += 1 }",
    ),
    (
        "block_stride",
        "for i in (me..a.len()).step_by(256) { sum += a[i]; BODY }",
        "let mut i = me; while i < a.len() { sum += a[i]; BODY; i += 256 }",
    ),
    (
        "grid_stride",
        "for i in (me..a.len()).step_by(thread::global_count()) { sum += a[i]; BODY }",
        "let mut i = me; while i < a.len() { sum += a[i]; BODY; i += thread::global_count() }",
    ),
    (
        "enumerated",
        "for (i, x) in a.iter().enumerate() { sum += x; BODY }",
        "let mut i = 0; while i < a.len() { sum += a[i]; BODY; i += 1 }",
    ),
    (
        "zipped",
        "for (i, (x, y)) in a.iter().zip(b).enumerate() { sum += x * y; BODY }",
        "let mut i = 0; while i < a.len().min(b.len()) { sum += a[i] * b[i]; BODY; i += 1 }",
    ),
    (
        "exact_chunks",
        "for (i, x) in a.chunks_exact(2).enumerate() { sum += x[0] * x[1]; BODY }",
        "let mut i = 0; while i < a.len() / 2 { sum += a[2 * i] * a[2 * i + 1]; BODY; i += 1 }",
    ),
    (
        "chunks",
        "for (i, x) in a.chunks(4).enumerate() { sum += x[0]; BODY }",
        "let mut i = 0; while 4 * i < a.len() { sum += a[4 * i]; BODY; i += 1 }",
    ),
];

/// What a loop may stand beside. Each reads shared memory once, by which its loop is recognized.
/// A `get` could be moved out of the loop, or joined with its neighbours.
const BODIES: [(&str, &str); 3] = [
    ("cells", "sum += TILE[i % 256].load()"),
    ("barrier", "sum += TILE[i % 256].load(); thread::sync_threads()"),
    ("math", "sum += cuferry_device::math::fast::exp(TILE[i % 256].load()).sqrt()"),
];

fn kernel(name: &str, work: &str) -> String {
    format!(
        "#[kernel(block = 256)] pub fn {name}(a: &[f32], b: &[f32], n: usize, out: Cells<f32>) {{
            #[address_space(shared)] static TILE: [f32; 256];
            let (me, mut sum) = (thread::rank_in_block(), 0.0);
            {work};
            out[me].set(sum)
        }}\n"
    )
}

/// The opcodes of the kernel's loop that takes the fewest for each instruction with `marker` in it.
fn hot_loop<'a>(ptx: &'a str, kernel: &str, marker: &str) -> Vec<&'a str> {
    let is_code = |line: &&str| {
        !line.is_empty() && !line.starts_with(['.', '/']) && !line.contains("$L__tmp")
    };
    let lines = Vec::from_iter(body(ptx, kernel).lines().map(str::trim).filter(is_code));
    let loops = lines.iter().enumerate().filter_map(|(end, line)| {
        let label = format!(
            "{}:",
            line.split_once("bra")?.1.split_whitespace().last()?.trim_end_matches(';')
        );
        Some(&lines[lines[..end].iter().position(|line| *line == label)?..=end])
    });
    let is_marked = |line: &&str| opcode(line).is_some_and(|opcode| opcode.contains(marker));
    let marked = loops.filter(|lines| lines.iter().any(is_marked));
    // The driver drops these.
    let is_work = |opcode: &&str| !opcode.starts_with("mov") && *opcode != "bra.uni";
    let instructions = |lines: &[&'a str]| {
        Vec::from_iter(
            lines
                .iter()
                .filter(|line| !line.ends_with(':'))
                .filter_map(|line| opcode(line))
                .filter(is_work),
        )
    };
    let best = marked.map(instructions).min_by_key(|opcodes| length_of_round(opcodes, marker));
    best.unwrap_or_else(|| panic!("{kernel} has no loop"))
}

/// An unrolled loop holds several rounds, each with one `marker`.
fn length_of_round(opcodes: &[&str], marker: &str) -> usize {
    opcodes.len().div_ceil(opcodes.iter().filter(|opcode| opcode.contains(marker)).count())
}

fn count(opcodes: &[&str], prefix: &str) -> usize {
    opcodes.iter().filter(|opcode| opcode.starts_with(prefix)).count()
}

#[test]
fn each_for_loop_is_as_short_as_its_while_loop() {
    let cases = || PAIRS.iter().flat_map(|pair| BODIES.iter().map(move |body| (pair, body)));
    let both = |(&(name, with_for, with_while), &(beside, work)): (&(_, &str, &str), &(_, _))| {
        kernel(&format!("for_{name}_{beside}"), &with_for.replace("BODY", work))
            + &kernel(&format!("while_{name}_{beside}"), &with_while.replace("BODY", work))
    };
    let ptx = ptx("loop_pairs", &cases().map(both).collect::<String>());

    let mut worse = Vec::new();
    for ((name, ..), (beside, _)) in cases() {
        let [ours, by_hand] = ["for", "while"].map(|form| format!("{form}_{name}_{beside}"));
        assert_eq!(
            opcodes(&ptx, &ours, &["bar"]).len(),
            usize::from(*beside == "barrier") * bodies(&ptx, &ours),
            "{ours}"
        );
        let divides = |kernel| !opcodes(&ptx, kernel, &["div.u", "rem.u"]).is_empty();
        assert!(!divides(&ours) || divides(&by_hand), "{ours} divides");

        let [ours, by_hand] = [&ours, &by_hand].map(|kernel| hot_loop(&ptx, kernel, ".shared"));
        // An iterator may keep one counter more, but a second test stops LLVM from unrolling.
        let has_more = |prefix| count(&ours, prefix) > count(&by_hand, prefix);
        let is_longer =
            length_of_round(&ours, ".shared") > length_of_round(&by_hand, ".shared") + 1;
        if is_longer || has_more("bra") || has_more("setp") {
            worse.push(format!("{name} beside {beside}:\n  {ours:?}\n  {by_hand:?}"));
        }
    }
    assert!(worse.is_empty(), "{}", worse.join("\n"));
}

#[test]
fn checks_that_can_be_foreseen_leave_the_loop() {
    let loops = [
        "for k in 0..n { sum += a[me * n + k] * b[k * n + me] }",
        "for j in (me..n).step_by(256) { out[n + j].set(a[j] + a[j + 1]) }",
        "for j in (1..=n).rev() { sum += a[j - 1] }",
        "for j in 0..n as u32 { sum += a[(me as u32 + 3 * j) as usize] }",
        "for j in (me as i32..n as i32).step_by(32) { sum += a[j as usize] }",
        "for (k, weight) in b.iter().enumerate() { sum += weight * a[me + k] }",
        "for (k, weight) in b.iter().rev().enumerate() { sum += weight * a[me + k] }",
        "let mut j = me; while j < n { sum += a[j]; j += thread::global_count() }",
    ];
    let source: String = (0..).zip(loops).map(|(i, work)| kernel(&format!("k{i}"), work)).collect();
    let ptx = ptx("hoisted_checks", &source);
    for (i, work) in loops.iter().enumerate() {
        let hot = hot_loop(&ptx, &format!("k{i}"), "ld.global.nc");
        assert_eq!(count(&hot, "setp"), 1, "{work}: {hot:?}");
    }
}

#[test]
fn a_short_loop_is_unrolled_unless_it_has_a_barrier() {
    let work = "for i in 0..n { sum += TILE[i % 256].get().sqrt(); END }";
    let source = kernel("free", &work.replace("END", ""))
        + &kernel("waiting", &work.replace("END", "thread::sync_threads()"));
    let ptx = ptx("unrolling", &source);
    assert!(opcodes(&ptx, "free", &["sqrt"]).len() > 2);
    assert_eq!(opcodes(&ptx, "waiting", &["sqrt"]).len(), 1);
}
