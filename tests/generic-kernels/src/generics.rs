use bytemuck::Pod;
use cuferry_device::number::{self, FloatNumber, IntegerNumber, Number};
use cuferry_device::prelude::*;
use cuferry_device::{Runs, instances};

/// Instances whose parameters are the same, so that only their names keep them apart.
#[kernel]
pub fn bits_of<T: Number, const VALUE: i32>(out: Elements<u32>) {
    out.for_each(|_, x| *x = bytemuck::cast(number::cast::<i32, T>(VALUE)));
}

instances!(bits_of::<f32, 3>, bits_of::<i32, 3>, bits_of::<i32, -3>);

#[kernel(block = N)]
pub fn reverse_blocks<T, const N: usize>(data: Cells<T>)
where
    T: Pod,
{
    let (mine, here) = (&data[thread::global_rank()], thread::rank_in_block());
    TILE[here].set(mine.get());
    thread::sync_threads();
    mine.set(TILE[N - 1 - here].get());

    // Like any item, it can be used before it is declared.
    #[address_space(shared)]
    static TILE: [T; N];
}

/// An argument may have the name of one of the kernel's statics.
pub const TILE: usize = 96;

instances!(reverse_blocks::<u8, 64>, reverse_blocks::<[f64; 3], TILE>);

/// # Safety
/// `out` has an element, and there is one thread.
#[kernel]
pub unsafe fn write_one<T: Pod>(value: T, out: *mut T) {
    // SAFETY: the pointer must be valid and this thread's alone, which are the kernel's conditions.
    unsafe { out.write(value) }
}

instances!(write_one::<[u16; 3]>);

mod private {
    use super::*;

    #[kernel]
    pub fn only_named<T: IntegerNumber>(data: Elements<T>) {
        data.for_each(|_, x| *x = !(*x << 1) & number::highest());
    }
}

instances!(pub shift_and_flip = private::only_named::<i16>);

#[kernel]
pub fn lengths<T: FloatNumber>(points: &[[T; 2]], out: Elements<T>) {
    out.zip(points).for_each(|_, (out, [x, y])| *out = (x * x + y * y).sqrt());
}

/// As a crate would write it that knows nothing of GPUs.
fn half_of<T: num_traits::Float>(x: T) -> T {
    x * T::from(0.5).unwrap_or(T::zero())
}

#[kernel]
pub fn with_num_traits<T: FloatNumber>(data: Elements<T>) {
    data.for_each(|_, x| {
        *x = half_of((x.abs().sqrt() * (T::one() + T::infinity().erf())).max(T::one()))
    });
}

instances!(lengths::<f32>, lengths::<f64>, with_num_traits::<f32>);

#[kernel]
pub fn reverse_runs<T: Pod>(input: &[T], output: Cells<T>) {
    let (Some(input), Some(output)) = (Runs::<_, 4>::new(input), Runs::new(&output)) else {
        return;
    };
    let i = thread::global_rank();
    if i < input.len() {
        let [a, b, c, d] = input.get(i);
        output.set(i, [d, c, b, a]);
    }
}

instances!(reverse_runs::<u16>, reverse_runs::<u32>, reverse_runs::<[u64; 3]>);

/// Lanes whose label is `u32::MAX` leave first.
#[kernel(block = 32)]
pub fn find_peers(labels: &[u32], peers: Cells<u32>) {
    let i = thread::global_rank();
    if labels[i] != u32::MAX {
        peers[i].set(warp::peers::<3>(labels[i]));
    }
}

/// Each block adds 1 to what the one before it has stored, unless its ticket is `failing`.
#[kernel(block = 1)]
pub fn relay(failing: usize, tickets: Cells<u32>, counts: Cells<u32>) {
    let mine = tickets[0].fetch_add(1) as usize;
    let earlier = || Some(counts[mine - 1].in_device().load()).filter(|&count| count != 0);
    let count = if mine == 0 { 1 } else { 1 + thread::wait_for(earlier) };
    assert!(mine != failing, "the baton is dropped");
    counts[mine].in_device().store(count);
}
