//! Generic kernels, generic arithmetic, and what kernels that pick their own indices are built from.

use std::fmt::Debug;

use cuferry::{Module, Pod, Shape, Stream};
use cuferry_device::number::{self, FloatNumber, Number};
use cuferry_device::{Cells, Elements, KernelDef, Listed};
use generic_kernels::generics::*;
use test_support::assert_says;

use crate::common::*;

fn scaled<T: Number>(module: &Module, stream: &Stream, values: [T; 2], factor: T) -> Vec<T>
where
    Listed: gpu::ScaleKernel<T>,
{
    let mut buffer = stream.upload(&values).unwrap();
    module.kernel(gpu::scale::<T>).unwrap().launch(stream, (&mut buffer, factor)).unwrap();
    stream.download(&buffer).unwrap()
}

#[test]
fn generic_host_code_launches_each_listed_instance() {
    let (_, module, stream) = with_gpu_kernels();
    assert_eq!(scaled(&module, &stream, [1.5_f32, -2.0], 3.0), [4.5, -6.0]);
    assert_eq!(scaled(&module, &stream, [7, i32::MAX], 2), [14, -2]);
}

#[test]
fn instances_with_the_same_parameters_do_not_mix() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let bits = |kernel: fn() -> KernelDef<(Elements<'static, u32>,)>| {
        let mut out = [0];
        module.kernel(kernel)?.apply(&stream, &mut out, ()).map(|()| out[0])
    };
    assert_eq!(bits(bits_of::<f32, 3>)?, 3.0_f32.to_bits());
    assert_eq!(bits(bits_of::<i32, 3>)?, 3);
    assert_eq!(bits(bits_of::<i32, -3>)?, (-3_i32).cast_unsigned());
    Ok(())
}

#[test]
fn each_instance_has_its_own_block_and_shared_memory() {
    fn check<T: Pod + Debug + PartialEq, const N: usize>(values: Vec<T>)
    where
        Listed: ReverseBlocksKernel<T, N>,
    {
        let (_, module, stream) = with_generic_kernels();
        let mut data = stream.upload(&values).unwrap();
        module.kernel(reverse_blocks::<T, N>).unwrap().launch(&stream, (&mut data,)).unwrap();
        let expected =
            Vec::from_iter(values.chunks(N).flat_map(|block| block.iter().rev().copied()));
        assert_eq!(stream.download(&data).unwrap(), expected);
    }
    check::<u8, 64>(random(3 * 64, 1));
    check::<[f64; 3], 96>((0..192).map(|i| [i.into(), 0.5, (-i).into()]).collect());
}

#[test]
fn errors_show_an_instance_as_it_was_written() -> Result {
    let (device, module, stream) = load_generic_kernels(deferring());
    let (kernel, mut data) = (module.kernel(reverse_blocks::<u8, 64>)?, stream.zeros(65)?);
    let refusal = kernel.launch_with(&stream, Shape::new(1, 32), (&mut data,)).unwrap_err();
    assert_says(refusal, &["`reverse_blocks::<u8, 64>`", "[64, 1, 1]"]);
    kernel.launch(&stream, (&mut data,))?;
    assert_says(panic_of(stream.download(&data)), &["`reverse_blocks::<u8, 64>`", "generics.rs"]);
    let elsewhere = load_gpu_module(&device).kernel(reverse_blocks::<[f64; 3], 96>).unwrap_err();
    assert_says(elsewhere, &["generic_kernels::generics::reverse_blocks::<[f64; 3], TILE>"]);
    assert_says(test_support::GENERIC_MODULE.ptx(), &[".entry reverse_blocks$u8$64("]);
    Ok(())
}

#[test]
fn an_instance_can_be_unsafe_or_have_a_name() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let (kernel, mut out) = (module.kernel(write_one::<[u16; 3]>)?, stream.zeros(1)?);
    // SAFETY: the kernel asks for one element and one thread, and gets them.
    unsafe { kernel.launch_with(&stream, Shape::new(1, 1), ([1, 2, 3], &mut out)) }?;
    assert_eq!(stream.download(&out)?, [[1, 2, 3]]);

    let mut values = [1, -1];
    module.kernel(shift_and_flip)?.apply(&stream, &mut values, ())?;
    assert_eq!(values, [i16::MAX - 2, 1]);
    Ok(())
}

#[test]
fn one_tiled_product_serves_each_type_and_tile() {
    fn check<T: FloatNumber, const TILE: usize>()
    where
        Listed: gpu::TiledProductKernel<T, TILE>,
    {
        let ((_, module, stream), (rows, inner, columns)) = (with_gpu_kernels(), (35, 41, 18));
        // Sums of such small whole numbers are exact.
        let small =
            |len, seed| Vec::<T>::from_iter(random::<i8>(len, seed).into_iter().map(number::cast));
        let (a, b) = (small(rows * inner, 1), small(inner * columns, 2));
        let [on_a, on_b] = [&a, &b].map(|values| stream.upload(values).unwrap());
        let mut c = stream.zeros(rows * columns).unwrap();
        let kernel = module.kernel(gpu::tiled_product::<T, TILE>).unwrap();
        kernel.launch(&stream, (&on_a, &on_b, inner, c.matrix_mut(columns).unwrap())).unwrap();
        let dot = |i: usize| {
            (0..inner).map(|k| a[i / columns * inner + k] * b[k * columns + i % columns]).sum()
        };
        assert_eq!(stream.download(&c).unwrap(), Vec::<T>::from_iter((0..rows * columns).map(dot)));
    }
    check::<f32, 32>();
    check::<f64, 16>();
}

#[test]
fn generic_floats_get_the_hardware_square_root_and_mix_with_num_traits() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let (points, mut out) = (stream.upload(&[[3.0, 4.0], [1.0, 1.0]])?, stream.zeros(2)?);
    module.kernel(lengths::<f64>)?.launch(&stream, (&points, &mut out))?;
    assert_eq!(stream.download(&out)?, [5.0, std::f64::consts::SQRT_2]);
    assert_says(test_support::GENERIC_MODULE.ptx(), &["sqrt.rn.f32", "sqrt.rn.f64"]);

    let mut values = [-9.0, 0.0];
    module.kernel(with_num_traits::<f32>)?.apply(&stream, &mut values, ())?;
    assert_eq!(values, [3.0, 0.5]);
    Ok(())
}

#[test]
fn a_generic_cast_is_the_cast_of_the_language() {
    macro_rules! check {
        ($($value:expr),*) => {$(check!(@ $value => u8 i8 u16 i16 u32 i32 u64 i64 usize isize f32 f64);)*};
        (@ $value:expr => $($to:ty)*) => {$(assert_eq!(number::cast::<_, $to>($value), $value as $to);)*};
    }
    // The last would round twice on its way through an `f64`.
    check!(-1_i8, 200_u8, i32::MIN, u64::MAX, -1.5_f32, 1e300_f64, (1_u64 << 60 | 1 << 36 | 1));
    assert_eq!((number::lowest(), number::highest()), (i64::MIN, u64::MAX));
    assert_eq!((number::min(f32::NAN, 1.0), number::max(2_u8, 3)), (1.0, 3));
    assert_eq!(number::wrapping_sub(0_u8, 1), 255);
}

#[test]
fn runs_move_whole_and_refuse_an_unaligned_slice() {
    type Parameters<T> = (&'static [T], Cells<'static, T>);
    fn check<T: Pod + Debug + PartialEq>(kernel: fn() -> KernelDef<Parameters<T>>) {
        let (_, module, stream) = with_generic_kernels();
        let (kernel, values) = (module.kernel(kernel).unwrap(), random::<T>(403, 1));
        let (input, mut output) = (stream.upload(&values).unwrap(), stream.zeros(403).unwrap());
        let mut expected = vec![T::zeroed(); 403];
        kernel.launch(&stream, (&input, output.slice_mut(1..).unwrap())).unwrap();
        assert_eq!(stream.download(&output).unwrap(), expected);

        kernel.launch(&stream, (&input, &mut output)).unwrap();
        expected[..400].copy_from_slice(&values[..400]);
        expected.chunks_mut(4).for_each(<[T]>::reverse);
        assert_eq!(stream.download(&output).unwrap(), expected);
    }
    check(reverse_runs::<u16>);
    check(reverse_runs::<u32>);
    check(reverse_runs::<[u64; 3]>);
}

#[test]
fn peers_are_the_running_lanes_with_the_same_low_bits() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let mut labels = random::<u32>(128, 1);
    labels[64..].iter_mut().step_by(3).for_each(|label| *label = u32::MAX);
    let mut peers = stream.zeros(128)?;
    module.kernel(find_peers)?.launch(&stream, (&stream.upload(&labels)?, &mut peers))?;
    let expected = (0..128).map(|i| {
        let are_peers = |j: usize| {
            labels[i] != u32::MAX && labels[j] != u32::MAX && labels[i] % 8 == labels[j] % 8
        };
        (0..32).map(|lane| u32::from(are_peers(i / 32 * 32 + lane)) << lane).sum()
    });
    assert_eq!(stream.download(&peers)?, Vec::<u32>::from_iter(expected));
    Ok(())
}

#[test]
fn a_block_can_wait_for_an_earlier_ticket_and_a_panic_ends_the_wait() -> Result {
    // More than any GPU runs at once, and enough for the CPU device to use several cores.
    const BLOCKS: usize = 10_000;
    let (_, module, stream) = with_generic_kernels();
    let run = |failing: usize| {
        let (mut tickets, mut counts) = (stream.zeros(1)?, stream.zeros(BLOCKS)?);
        module.kernel(relay)?.launch(&stream, (failing, &mut tickets, &mut counts))?;
        stream.download(&counts)
    };
    assert_eq!(panic_of(run(9000)).message, "the baton is dropped");
    assert!(run(BLOCKS)?.into_iter().eq(1..=BLOCKS as u32));
    Ok(())
}
