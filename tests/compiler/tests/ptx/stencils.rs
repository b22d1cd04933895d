//! Plain slices, read at several places in a row.

use crate::common::*;

const THREE_POINTS: &str = "#[kernel] pub fn three(a: &[f32], side: usize, out: Cells<f32>) {
    let (x, y) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let at = |x: usize| a[y * side + x];
    out[x].set(at(x.saturating_sub(1)) + at(x) + at((x + 1).min(side - 1)))
}";

#[test]
fn neighbouring_loads_have_no_check_between_them_and_clamp_in_32_bits() {
    let ptx = ptx("three_points", THREE_POINTS);
    let steps = opcodes(&ptx, "three", &["ld.global.nc.b32", "bra", "add.rn.f32", "st.global"]);
    let store = steps.iter().position(|step| step.starts_with("st.global")).unwrap();
    let last_stretch = steps[..store].rsplit(|step| step.starts_with("bra")).next().unwrap();
    assert_eq!(last_stretch.iter().filter(|step| step.starts_with("ld")).count(), 3, "{steps:?}");
    assert_eq!(opcodes(&ptx, "three", &["min.u64"]), [""; 0]);
}
