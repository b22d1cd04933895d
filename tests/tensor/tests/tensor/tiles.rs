//! Kernels written on `cuferry-tiles`, right and wrong.

use cuferry::{Device, DeviceChoice, Error, Options, Shape, StageCount, Stream};
use cuferry_device::half::f16;
use test_support::assert_says;
use tile_kernels::Mishap;

use crate::common::*;

#[test]
fn a_device_loads_the_newest_code_that_it_may() -> Result {
    on_each_arch(|device, stream, arch| {
        let (module, mut out) = (device.load(&MODULE)?, stream.zeros(1)?);
        module.kernel(tile_kernels::architecture)?.launch_with(
            stream,
            Shape::new(1, 1),
            (&mut out,),
        )?;
        assert_eq!(stream.download(&out)?, [arch]);
        assert!(module.arch().starts_with(&format!("sm_{arch}")));
        Ok(())
    })
}

#[test]
fn any_number_of_stages_and_blocks_gives_the_same_result() -> Result {
    on_each_arch(|device, stream, _| {
        let kernel = device.load(&MODULE)?.kernel(tile_kernels::below_largest)?;
        // Small whole numbers have exact sums.
        let mut counter = 1_u32;
        let mut next = || {
            counter = counter.wrapping_mul(0x2c92_77b5).wrapping_add(1);
            f16::from_f32((counter >> 29) as f32 - 4.0)
        };
        let (a, b) = (
            Padded::from_fn(stream, [1, 330, 200], true, &mut next)?,
            Padded::from_fn(stream, [1, 330, 128], true, &mut next)?,
        );
        let sum = |y, x| (0..330).map(|i| a.at([0, i, y]) * b.at([0, i, x])).sum::<f64>();
        let largest = Vec::from_iter(
            (0..400).map(|i| (0..64).map(|x| sum(i / 2, i % 2 * 64 + x)).fold(f64::MIN, f64::max)),
        );
        for (stages, blocks) in [(1, 1), (2, 3), (3, 4), (100, 9)] {
            let mut out = Padded::<i32>::random(stream, [1, 200, 128], true, 0)?;
            kernel.launch_with(
                stream,
                Shape::new(blocks, 384),
                (a.matrix()?, b.matrix()?, out.matrix_mut()?, StageCount(stages)),
            )?;
            out.check(stream, |[_, y, x]| [largest[2 * y + x / 64] - sum(y, x), 0.0])?;
        }
        Ok(())
    })
}

const STEPS: usize = 6;

fn misbehave(
    device: &Device,
    stream: &Stream,
    mishap: Mishap,
    is_masked: bool,
    who_and_when: [usize; 3],
) -> Result<Vec<f32>> {
    let blocks = if device.is_gpu() { 300 } else { 1 };
    let (ones, mut out) =
        (stream.upload(&vec![f16::ONE; 128 * 64 * STEPS])?, stream.zeros(blocks * 128 * 64)?);
    let arguments = (
        ones.matrix(64 * STEPS)?,
        ones.matrix(64)?,
        out.matrix_mut(64)?,
        StageCount(3),
        mishap,
        is_masked,
        who_and_when,
    );
    device.load(&MODULE)?.kernel(tile_kernels::misbehave)?.launch(stream, arguments)?;
    stream.download(&out)
}

/// One lane, the lane that starts copies, a warp, a warpgroup, and all but one lane.
const CULPRITS: [[usize; 2]; 5] = [[37, 37], [0, 0], [160, 191], [128, 255], [1, 255]];

#[test]
fn a_panic_in_any_threads_is_an_error_and_the_device_goes_on() -> Result {
    on_each_arch(|device, stream, _| {
        for is_masked in [false, true] {
            let run =
                |who_and_when| misbehave(device, stream, Mishap::Panics, is_masked, who_and_when);
            for ([first, last], step) in
                CULPRITS.into_iter().flat_map(|who| [(who, 1), (who, STEPS)])
            {
                assert_says(run([first, last, step]).unwrap_err(), &["as it was told to"]);
            }
            assert!(run([0, 0, 0])?.iter().all(|&sum| sum == (64 * STEPS) as f32));
        }
        Ok(())
    })
}

#[test]
fn threads_that_return_early_fail_the_others_unless_all_do() -> Result {
    on_each_arch(|device, stream, _| {
        for is_masked in [false, true] {
            let run = |[first, last]: [usize; 2]| {
                misbehave(device, stream, Mishap::Returns, is_masked, [first, last, 2])
            };
            for who in CULPRITS {
                assert_says(
                    run(who).unwrap_err(),
                    &["together, and some have not come", "kernels/src/lib.rs"],
                );
            }
            assert!(run([0, 255])?.iter().all(|&sum| sum == 0.0));
        }
        Ok(())
    })
}

#[test]
fn lanes_that_multiply_in_different_places_fail() -> Result {
    on_each_arch(|device, stream, _| {
        let error =
            misbehave(device, stream, Mishap::MultipliesElsewhere, false, [40, 47, 2]).unwrap_err();
        assert!(matches!(error, Error::KernelPanic(_)), "{error}");
        Ok(())
    })
}

#[test]
fn the_cpu_device_finds_a_skipped_product_and_a_race_across_products() -> Result {
    let mut options = Options::default();
    options.races = true;
    let device = &Device::open_with(DeviceChoice::Cpu, options)?;
    let error = |mishap| {
        Result::Ok(misbehave(device, &device.stream()?, mishap, false, [32, 63, 2]).unwrap_err())
    };
    assert_says(error(Mishap::SkipsAProduct)?, &["deadlock"]);
    // On Hopper nothing orders two warpgroups, so the tiles' calls must not count as barriers.
    assert_says(error(Mishap::Races)?, &["race", "WORD"]);
    Ok(())
}

#[test]
fn unaligned_rows_and_too_few_stages_are_refused() -> Result {
    let device = test_support::device();
    let (stream, kernel) =
        (&device.stream()?, device.load(&MODULE)?.kernel(tile_kernels::below_largest)?);
    let (input, mut out) = (stream.zeros::<f16>(48)?, stream.zeros(64)?);
    let mut refusal = |b, stages| {
        Result::Ok(
            kernel
                .launch(stream, (input.matrix(8)?, b, out.matrix_mut(8)?, StageCount(stages)))
                .unwrap_err(),
        )
    };
    assert_says(refusal(input.matrix(12)?, 2)?, &["argument 2", "24 apart"]);
    assert_says(refusal(input.matrix(8)?.window(.., 1..)?, 2)?, &["argument 2", "2 bytes past"]);
    assert!(matches!(refusal(input.matrix(8)?, 0)?, Error::InvalidLaunch { .. }));
    Ok(())
}

#[test]
fn the_manual_shows_the_kernel_that_the_benchmark_times() {
    let page = include_str!("../../../../docs/tensor-cores.md");
    let listing = page.split("```rust\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(include_str!("../../../../bench/tiles/src/lib.rs").contains(listing));
    assert!(listing.contains("#[kernel") && listing.lines().count() < 40);
}
