//! Kernels written for rust-cuda. Our stand-in and the real `cuda_std` must give the same results.

use cuda_std_kernels::special_functions;
use cuferry::{ForeignModule, Shape, Stream};
use cuferry_device::FloatExt;
use test_support::{CUDA_STD_PTX, gpu};

use crate::common::*;

/// The test's last parameter says whether it is the real one.
fn with_each_cuda_std(test: impl Fn(&ForeignModule, &Stream, bool) -> Result) -> Result {
    let device = gpu();
    for (name, ptx) in CUDA_STD_PTX {
        println!("with {name}");
        test(&device.load_ptx(name, ptx)?, &device.stream()?, name.contains("real"))?;
    }
    Ok(())
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    let is_close = found == expected || (found - expected).abs() <= tolerance;
    assert!(is_close, "{found} is not {expected}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_cuda_std_kernel_sees_the_hosts_write_to_its_constant() -> Result {
    with_each_cuda_std(|module, stream, _| {
        module.symbol::<[f32; 4]>("GAINS")?.write(stream, &[0.0, 0.0, 0.0, 10.0])?;
        assert_eq!(module.symbol::<u32>("UNREAD")?.read(stream)?, 77);

        let (kernel, mut out) =
            (module.kernel::<(&[f32], [u32; 2], *mut f32)>("root_and_scale")?, stream.zeros(3)?);
        let offset = [1, 0.5_f32.to_bits()];
        // SAFETY: `out` is as long as the input, and the two words are a valid `Offset`.
        unsafe {
            kernel.launch_with(
                stream,
                Shape::new(1, 32),
                (&stream.upload(&[1.0, 4.0, 9.0])?, offset, &mut out),
            )
        }?;
        assert_eq!(stream.download(&out)?, [10.5, 20.5, 30.5]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_std_shared_memory_shuffles_and_long_signatures_work() -> Result {
    with_each_cuda_std(|module, stream, is_real| {
        let (mut data, mut halfway) = (stream.upload(&Vec::from_iter(0..64))?, stream.zeros(64)?);
        let kernel = module.kernel::<(*mut u32, *mut u32)>("reverse_twice")?;
        // SAFETY: there are 64 threads, and 64 of everything.
        unsafe {
            kernel.launch_with(
                stream,
                Shape::new(1, 64).with_shared_bytes(256),
                (&mut data, &mut halfway),
            )
        }?;
        assert_eq!(
            (stream.download(&halfway)?, stream.download(&data)?),
            ((0..64).rev().collect(), (1..65).collect())
        );

        let mut rows = stream.zeros(32)?;
        // SAFETY: one warp, and a row for each lane.
        unsafe {
            module.kernel::<(*mut [u32; 6],)>("shuffle_in_eights")?.launch_with(
                stream,
                Shape::new(1, 32),
                (&mut rows,),
            )
        }?;
        let rows = stream.download(&rows)?;
        // The real `warp_shuffle_up` never reaches another lane.
        let up = if is_real { 14 } else { 111 };
        assert_eq!((rows[9], rows[14]), ([112, 9, 110, 108, 7, 24], [14, up, 110, 115, 7, 24]));

        type B = &'static [u8];
        let kernel = module.kernel::<(B, B, B, B, B, B, B, B, B, B, B, B, B, B, B, *mut usize)>(
            "fifteen_slices",
        )?;
        let (b, last, mut total) =
            (&stream.upload(&[1, 0])?, &stream.upload(&[100])?, stream.zeros(1)?);
        // SAFETY: one thread, and no slice is empty.
        unsafe {
            kernel.launch_with(
                stream,
                Shape::new(1, 1),
                (b, b, b, b, b, b, b, b, b, b, b, b, b, b, last, &mut total),
            )
        }?;
        assert_eq!(stream.download(&total)?, [14 * 3 + 101]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn no_atomic_update_is_lost() -> Result {
    with_each_cuda_std(|module, stream, _| {
        let (mut single, mut double) = (stream.zeros(1)?, stream.zeros(1)?);
        let (mut words, mut least) = (stream.zeros(4)?, stream.zeros(1)?);
        let kernel = module.kernel::<(*mut f32, *mut f64, *mut u32, *mut i64)>("update_totals")?;
        // SAFETY: each buffer has the length that the kernel expects.
        unsafe {
            kernel.launch_with(
                stream,
                Shape::new(10, 100),
                (&mut single, &mut double, &mut words, &mut least),
            )
        }?;
        assert_eq!(
            (stream.download(&single)?, stream.download(&double)?),
            (vec![500.0], vec![-250.0])
        );
        assert_eq!(stream.download(&words)?, [499_500, 0xF_FFFF, 9, 1]);
        assert_eq!(stream.download(&least)?, [-999 << 32]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn lanes_match_and_reduce_under_any_mask() -> Result {
    with_each_cuda_std(|module, stream, _| {
        let (kernel, mut rows) =
            (module.kernel::<(*mut [u32; 6],)>("match_and_reduce")?, stream.zeros(32)?);
        // SAFETY: one warp, and a row for each lane.
        unsafe { kernel.launch_with(stream, Shape::new(1, 32), (&mut rows,)) }?;
        let rows = stream.download(&rows)?;
        assert_eq!(rows[10], [1, 0xFF00, 496, 7, 0, 0]);
        assert_eq!(rows[31], [1, 0xFF00_0000, 496, 7, 0xAAAA_AAAA, -22_i32 as u32]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn indices_are_glams_vectors() -> Result {
    with_each_cuda_std(|module, stream, _| {
        let (kernel, mut out) =
            (module.kernel::<(*mut u32,)>("number_by_vectors")?, stream.zeros(48)?);
        // SAFETY: there are 8 x 6 threads.
        unsafe { kernel.launch_with(stream, Shape::new([2, 3], [4, 2]), (&mut out,)) }?;
        assert_eq!(stream.download(&out)?, Vec::from_iter(600..648));
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn the_special_functions_agree_with_the_native_ones() -> Result {
    with_each_cuda_std(|module, stream, _| {
        let values = Vec::from_iter((1..=200_u8).map(|i| f32::from(i) / 201.0));
        let (mut singles, mut doubles) = (stream.zeros(200)?, stream.zeros(200)?);
        let kernel = module.kernel::<(&[f32], *mut [f32; 26], *mut [f64; 26])>("evaluate")?;
        // SAFETY: there is a thread and a row for each value.
        unsafe {
            kernel.launch_with(
                stream,
                Shape::new(2, 100),
                (&stream.upload(&values)?, &mut singles, &mut doubles),
            )
        }?;
        let (singles, doubles) = (stream.download(&singles)?, stream.download(&doubles)?);
        for (i, &x) in values.iter().enumerate() {
            for (j, expected) in special_functions(f64::from(x)).into_iter().enumerate() {
                let scale = expected.abs().max(1.0);
                assert_close(singles[i][j].into(), expected, 4e-6 * scale);
                assert_close(doubles[i][j], expected, 1e-11 * scale);
            }
        }
        Ok(())
    })
}

#[test]
fn our_own_special_functions_agree_with_correctly_rounded_ones() {
    let agrees = |found: f64, exact: f64| assert_close(found, exact, 2e-15 * exact.abs());
    for x in (-2600..6000).map(|i| f64::from(i) / 100.0).chain([1e9 + 0.25, 1e300]) {
        agrees(x.sinpi(), pxfm::f_sinpi(x));
        agrees(x.cospi(), pxfm::f_cospi(x));
        agrees(x.scaled_complementary_error_function(), pxfm::f_erfcx(x));
    }
    let tiny = (1..300).map(|power| 0.1_f64.powi(power));
    for y in (0..=2000).map(|i| f64::from(i) / 1000.0).chain(tiny) {
        agrees(y.inv_complementary_error_function(), pxfm::f_erfcinv(y));
    }
    assert_eq!((-40.0_f64).scaled_complementary_error_function(), f64::INFINITY);
    assert!([-0.1_f64, 2.1].iter().all(|y| y.inv_complementary_error_function().is_nan()));
    assert_eq!([f32::NAN, -1.0, 0.5, 2.0].map(FloatExt::saturate), [0.0, 0.0, 0.5, 1.0]);
    assert_close(1.0_f64.norm_cdf().inv_norm_cdf(), 1.0, 1e-14);
}
