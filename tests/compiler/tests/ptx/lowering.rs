//! The instructions that kernels become.

use std::fs;
use std::process::Command;

use cuferry_build::Builder;

use crate::common::*;

#[test]
fn the_kernels_of_gpu_read_constants_and_move_16_bytes_at_a_time() {
    let more =
        include_str!("../../../kernels/src/elementwise.rs").split_once("prelude::*;").unwrap().1;
    let more = ptx("elementwise", &more.replace("Pod, Zeroable", "DeviceCopy"));
    let ptx = compile(Builder::new(root().join("gpu"))).unwrap().ptx + &more;
    assert!(
        ptx.contains(".visible .const .align 4 .b8 TABLE_COPY[4096]")
            && ptx.contains("gpu/src/modify.rs")
    );
    for kernel in ["modify_array", "read_table", "blur_rows"] {
        assert!(!opcodes(&ptx, kernel, &["ld.const"]).is_empty(), "{kernel}");
        assert_eq!(
            opcodes(&ptx, kernel, &["ld.local", "st.local"]),
            [""; 0],
            "{kernel} copies an array to the stack"
        );
    }
    for (kernel, loads, stores) in [
        ("modify_array", 1, 1),
        ("modify_u8", 1, 1),
        ("add", 2, 1),
        ("divide", 1, 2),
        ("swap_red_and_blue", 3, 3),
    ] {
        let count = |prefix| opcodes(&ptx, kernel, &[prefix]).len();
        assert_eq!(
            (count("ld.global.v4.b32") + count("ld.global.nc.v4.b32"), count("st.global.v4.b32")),
            (loads, stores),
            "{kernel}"
        );
    }
    assert!(!opcodes(&ptx, "histogram", &["atom.shared.add"]).is_empty());
}

#[test]
fn a_barrier_is_never_copied_into_branches() {
    let source = "
        #[kernel] pub fn between(n: usize, data: Cells<u32>) {
            let i = thread::global_rank();
            if i < n { data[i].set(1) }
            thread::sync_threads();
            if i < n { data[n - 1 - i].fetch_add(1); }
        }
        #[kernel] pub fn in_a_loop(n: usize, rounds: u32, data: Cells<u32>) {
            for round in 0..rounds {
                if thread::global_rank() < n { data[0].fetch_add(round); }
                thread::sync_threads();
            }
        }";
    let ptx = ptx("barriers", source);
    assert_eq!(opcodes(&ptx, "between", &["bar"]), ["barrier.sync"]);
    assert_eq!(opcodes(&ptx, "in_a_loop", &["bar"]), ["barrier.sync"]);
}

#[test]
fn shared_accesses_stay_on_their_side_of_a_barrier() {
    let source = "
        #[address_space(shared)] static VALUE: f32;
        fn exchange(write: &AtomicCell<f32>, read: &AtomicCell<f32>) -> f32 {
            let before = read.get();
            write.set(1.0);
            thread::sync_threads();
            let after = read.get();
            write.set(2.0);
            before + after
        }
        #[kernel] pub fn across(out: Cells<f32>) { out[0].set(exchange(&VALUE, &VALUE)) }";
    let ptx = ptx("memory_across_barriers", source);
    let (load, store) = ("ld.shared.b32", "st.shared.b32");
    assert_eq!(
        opcodes(&ptx, "across", &[load, store, "bar"]),
        [load, store, "barrier.sync", load, store]
    );
}

#[test]
fn a_null_is_not_moved_into_shared_memory() {
    let source = "
        #[kernel] pub fn either(i: usize, shared: DynamicShared<u32>, global: Cells<u32>) {
            let found = global.get(i).or(shared.get(i)).map_or(404, |cell| cell.get() | 1);
            global[0].set(found)
        }";
    assert_eq!(opcodes(&ptx("nulls", source), "either", &["cvta.to.shared"]), [""; 0]);
}

#[test]
fn atomics_keep_their_ordering_and_their_scope() {
    // The indices are not checked, because a panic has an atomic of its own.
    let source = "
        use core::sync::atomic::{AtomicU32, Ordering::*};
        fn first<T>(all: &[T]) -> &T { unsafe { all.get_unchecked(0) } }
        #[kernel] pub fn seq_cst(cells: &[AtomicU32]) { first(&cells).fetch_add(1, SeqCst); }
        #[kernel] pub fn acquire(cells: &[AtomicU32]) { first(&cells).swap(1, Acquire); }
        #[kernel] pub fn release(cells: &[AtomicU32]) { first(&cells).fetch_or(1, Release); }
        #[kernel] pub fn relaxed(cells: &[AtomicU32]) { first(&cells).fetch_add(1, Relaxed); }
        #[kernel] pub fn scopes(whole: Cells<i32>, real: Cells<f32>) {
            first(&whole).in_block().fetch_min(1);
            first(&whole).in_device().fetch_add(1);
            first(&real).in_block().fetch_add(1.0);
            first(&real).fetch_add(1.0);
        }";
    let ptx = ptx("atomics", source);
    let order = |kernel| {
        Vec::from_iter(
            opcodes(&ptx, kernel, &["fence", "atom"]).into_iter().map(|opcode| &opcode[..4]),
        )
    };
    assert_eq!(order("seq_cst"), ["fenc", "atom", "fenc"]);
    assert_eq!(order("acquire"), ["atom", "fenc"]);
    assert_eq!(order("release"), ["fenc", "atom"]);
    assert_eq!(order("relaxed"), ["atom"]);
    let scoped = [
        "atom.relaxed.cta.global.min.s32",
        "atom.relaxed.gpu.global.add.u32",
        "atom.relaxed.cta.global.add.f32",
        "atom.relaxed.gpu.global.add.f32",
    ];
    let words = body(&ptx, "scopes").split_whitespace();
    assert_eq!(Vec::from_iter(words.filter(|word| word.starts_with("atom"))), scoped);
}

#[test]
fn a_float_remainder_is_not_computed_by_truncating_a_quotient_and_exact_math_is_one_instruction() {
    let source = "
        #[kernel] pub fn remainder(data: Cells<f32>, wide: Cells<f64>) {
            data[0].set(data[0].get() % data[1].get());
            wide[0].set(wide[0].get() % wide[1].get());
        }
        #[kernel] pub fn exact(data: Cells<f32>) { data[0].set(data[0].get().sqrt().mul_add(3.0, 1.0).floor()) }";
    let ptx = ptx("floats", source);
    assert!(!ptx.contains("cvt.rzi.f32.f32") && !ptx.contains("cvt.rzi.f64.f64"));
    assert_eq!(
        opcodes(&ptx, "exact", &["sqrt", "fma", "cvt.r"]),
        ["sqrt.rn.f32", "fma.rn.f32", "cvt.rmi.f32.f32"]
    );
}

#[test]
fn a_lone_bounds_check_keeps_its_location() {
    let source =
        "\n".repeat(4317) + "#[kernel] pub fn one(i: usize, out: Cells<u8>) { out[i].set(1) }";
    // With one check in the module, its line is a constant in the code that writes the report.
    let ptx = ptx("lone_check", &source);
    assert!(
        ptx.lines().any(|line| line.trim_start().starts_with("st.") && line.contains("4321")),
        "{ptx}"
    );
}

#[test]
fn an_access_inside_core_has_the_line_of_the_kernel_that_called_it() {
    let source =
        "\n".repeat(5317) + "#[kernel] pub unsafe fn one(to: *mut u8) { unsafe { to.write(1) } }";
    let ptx = ptx("lines", &source);
    let before_store = ptx.split_once("st.global").unwrap().0;
    let location = before_store.lines().rfind(|line| line.contains(".loc")).unwrap();
    assert_eq!(location.split_whitespace().nth(2), Some("5321"), "{location}");
}

#[test]
fn panics_bring_in_formatting_only_on_request() {
    let source = "#[kernel] pub fn clamp(data: Elements<f32>, low: f32) { data.for_each(|_, x| *x = x.clamp(low, 1.0)) }";
    let (plain, formatted) = (
        ptx("plain_panics", source),
        compile(builder("formatted_panics", source).format_panics(true)).unwrap().ptx,
    );
    assert!(!plain.contains("4core3fmt5float") && formatted.contains("4core3fmt5float"));
}

#[test]
fn the_driver_gets_no_arithmetic_in_16_bits() {
    let source = "#[kernel] pub fn narrow(a: i16, b: i16, c: u8, out: Cells<[i16; 6]>) {
        let arm = match a.clamp(0, 100) { 0 => b, 1 => 7, 100 => !b, _ => a / 7 };
        out[0].set([a.wrapping_neg(), b.wrapping_abs(), a.wrapping_sub(b), arm, a * b >> 3, (c ^ c << 1).into()])
    }";
    let ptx = ptx("narrow_integers", source);
    let instructions = body(&ptx, "narrow").split([';', '{', '\n']).filter_map(opcode);
    let narrow = instructions.filter(|opcode| opcode.ends_with("16"));
    let moves = [".b16", "ld.", "st.", "mov.", "cvt.", "selp."];
    let others = narrow.filter(|opcode| !moves.iter().any(|name| opcode.starts_with(name)));
    assert_eq!(Vec::from_iter(others), [""; 0]);
    assert!(ptx.contains("min.s32") || ptx.contains("min.u32"), "{ptx}");
}

#[test]
fn the_driver_cannot_assume_that_nothing_wraps() {
    let source = "
        #[kernel] pub fn abs(a: i32, b: i64, out: Cells<i64>) { out[0].set(b.wrapping_abs() ^ i64::from(a.wrapping_abs())) }
        #[kernel] pub fn low_bits(x: f32, mut out: PerBlock<u16>) { *out.get_mut().unwrap() = (x + x).to_bits() as u16 }";
    let ptx = ptx("driver_faults", source);
    assert!(!ptx.contains("abs.s") && ptx.contains("max.s32") && ptx.contains("max.s64"));
    assert!(ptx.lines().any(|line| line.contains("cvt.u16.u32") && line.contains("global.b16")));
    assert!(ptx.contains(".address_size 64\n.pragma \"nounroll\";"));
}

#[test]
fn the_passes_for_speed_can_be_left_out_and_each_pass_can_be_dumped() {
    let source = "#[kernel] pub fn sum(n: usize, a: &[f32], out: Cells<f32>) {
        out[0].set((0..n).map(|i| a[i]).sum())
    }";
    let dir = write_crate("suspected", "[workspace]", source);
    let dump = tempfile::tempdir().unwrap();
    let to_ptx = |speed_passes: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_to-ptx"));
        command.arg(&dir).arg(work_dir().join("target")).env("CUFERRY_SPEED_PASSES", speed_passes);
        let output =
            command.env("CUFERRY_DUMP_IR", dump.path().join(speed_passes)).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let has_dump = |setting: &str, name: &str| {
        let mut files = fs::read_dir(dump.path().join(setting).join("suspected")).unwrap();
        files.any(|file| file.unwrap().file_name().to_string_lossy().ends_with(name))
    };
    let [plain, fast] =
        ["0", "1"].map(|setting| opcodes(&to_ptx(setting), "sum", &["add.rn.f32"]).len());
    assert!(plain == 1 && fast > 1, "{plain} and {fast} additions");
    assert!(has_dump("1", "-hoist-checks.ll") && !has_dump("0", "-hoist-checks.ll"));
    assert!(has_dump("0", "00-rustc.ll") && has_dump("0", "-spell-out-negations.ptx"));
    assert!(to_ptx("off").contains("set it to 0 or 1"));
}

#[test]
fn no_number_is_moved_into_shared_memory_and_no_shared_address_into_global_memory() {
    let source = "
        #[address_space(shared)] static A: [u32; 4];
        #[address_space(shared)] static B: [u32; 4];
        static BOTH: [&cuferry_device::Shared<[u32; 4]>; 3] = [&A, &B, &A];
        #[kernel] pub fn last(keys: &[usize], out: Cells<usize>) {
            let mut found = Err(1_usize);
            for &key in keys { found = if key < 4 { Ok(&A[key]) } else { Err(2) }; }
            out[0].set(found.map_or_else(|why| why, |cell| cell.get() as usize));
        }
        #[kernel] pub fn pick(k: usize) { BOTH[k][0].set(1) }";
    let ptx = ptx("shared_addresses", source);
    assert_eq!(opcodes(&ptx, "last", &["cvta.to.shared"]), [""; 0]);
    let module = cuferry_ptx::parse(&ptx).unwrap();
    let table = module.symbols_used_by("pick").find(|symbol| symbol.name.contains("4BOTH"));
    assert_eq!(table.unwrap().space, cuferry_ptx::Space::Shared);
    assert!(!module.symbols_used_by("last").any(|symbol| symbol.name.contains("4BOTH")));
}

#[test]
fn a_zero_is_still_added_to_a_minimum() {
    let source = "#[kernel] pub fn least(start: f32, values: &[f32], out: Cells<f32>) {
        out[0].set(values.iter().fold(start, |least, &x| least.min(x) + 0.0))
    }";
    let ptx = ptx("signed_zeros", source);
    let [minima, sums] =
        ["min.f32", "add.rn.f32"].map(|name| opcodes(&ptx, "least", &[name]).len());
    assert!(minima > 0 && sums == minima, "{minima} minima and {sums} sums");
}
