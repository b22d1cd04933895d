//! Which kernels pay for a stack and its checks.

use crate::common::*;

#[test]
fn only_recursion_is_checked_and_only_calls_that_the_driver_cannot_follow_reserve_a_stack() {
    let source = "
        use core::hint::black_box;
        #[inline(never)] fn leaf(n: u32) -> u32 { black_box(&[n; 1000])[n as usize % 1000] }
        fn fibonacci(n: u64) -> u64 { if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) } }
        fn gcd(a: u64, b: u64) -> u64 { if b == 0 { a } else { gcd(b, a % b) } }
        #[kernel] pub fn direct(n: u32, out: Cells<u64>) { out[0].set(gcd(leaf(n).into(), out[1].get())) }
        #[kernel] pub fn indirect(n: u32, out: Cells<u32>) { out[0].set(black_box(leaf as fn(_) -> _)(n)) }
        #[kernel] pub fn recursive(n: u64, out: Cells<u64>) { out[0].set(fibonacci(n)) }
        #[kernel(stack = 100_000)] pub fn deep(n: u64, out: Cells<u64>) { out[1].set(fibonacci(n)) }";
    let ptx = ptx("stacks", source);
    let module = cuferry_ptx::parse(&ptx).unwrap();
    let reserved = |kernel: &str| {
        let bytes =
            module.symbol(&format!("__cuferry_stack_of_{kernel}"))?.initial_bytes.as_ref()?;
        Some(bytemuck::pod_read_unaligned::<u64>(bytes))
    };
    let is_checked = |kernel| !opcodes(&ptx, kernel, &["stacksave"]).is_empty();

    assert_eq!(reserved("direct"), None);
    assert!((4000..5000).contains(&reserved("indirect").unwrap()));
    assert!((8192..10_000).contains(&reserved("recursive").unwrap()));
    assert!((100_000..102_000).contains(&reserved("deep").unwrap()));
    assert_eq!(
        ["direct", "indirect", "recursive", "deep"].map(is_checked),
        [false, false, true, true]
    );
    assert_eq!(
        module.symbols_used_by("direct").filter(|s| s.space == cuferry_ptx::Space::Shared).count(),
        0
    );
}

#[test]
fn a_stack_past_the_hardwares_limit_fails_the_build() {
    let source = "#[kernel] pub fn hoard(i: usize, out: Cells<u8>) { out[0].set(core::hint::black_box(&[i as u8; 600_000])[i]) }";
    assert_refused(builder("huge_frame", source), &["`hoard`", "bytes of stack", "524288"]);
    let source = "#[kernel(stack = 1 << 20)] pub fn greedy() {}";
    assert_refused(builder("huge_stack", source), &["1 byte to 512 KiB"]);
}

#[test]
fn a_recursion_builds_when_the_optimizer_has_left_code_without_a_line() {
    // The second call becomes a loop, and the `|` that LLVM writes for it has no line.
    let source = "
        #[inline(never)] fn descend(depth: usize, a: i16) -> i16 {
            if depth == 0 { return a }
            let b = descend(depth - 1, a.checked_isqrt().unwrap_or(85));
            b | descend(depth / 2, b)
        }
        #[kernel] pub fn branching(n: usize, out: Cells<i16>) { out[0].set(descend(n % 4, out[1].get())) }";
    assert!(!opcodes(&ptx("no_line", source), "branching", &["nanosleep"]).is_empty());
}
