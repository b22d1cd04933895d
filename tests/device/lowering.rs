//! The passes for speed change no result and no panic, whichever body of a kernel a launch takes.

use cuferry::Shape;
use cuferry_device::half::f16;
use test_kernels::lowering::*;

use crate::common::*;

#[test]
fn records_are_gathered_from_a_slice_of_any_alignment() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (words, order) = (random::<u32>(12 * 9, 1), [7, 0, 3, 3, 1]);
    let (source, mut out) = (stream.upload(&words)?, stream.zeros(order.len())?);
    for skipped in 0..5 {
        let arguments = (source.slice(skipped..)?, &stream.upload(&order)?, &mut out);
        module.kernel(gather_records)?.launch(&stream, arguments)?;
        let records = words[skipped..].as_chunks::<12>().0;
        assert_eq!(stream.download(&out)?, order.map(|from| records[from as usize]));
    }
    Ok(())
}

#[test]
fn bytes_are_multiplied_in_rows_of_any_width_and_alignment() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (a, b) = (random::<i8>(500, 1), random::<u8>(100, 2));
    let (inputs, mut out) = ((stream.upload(&a)?, stream.upload(&b)?), stream.zeros(4)?);
    for (width, skipped) in (0..=96).flat_map(|width| [(width, 0), (width, 4)]) {
        let arguments = (&inputs.0, inputs.1.slice(skipped..)?, width, &mut out);
        module.kernel(row_products)?.launch(&stream, arguments)?;
        let product = |row, i| i32::from(a[row * width + i]) * i32::from(b[skipped + i]);
        let expected =
            [0, 1, 2, 3].map(|row: usize| (0..width).map(|i: usize| product(row, i)).sum::<i32>());
        assert_eq!(stream.download(&out)?, expected, "{width} wide");
    }
    Ok(())
}

#[test]
fn copies_moves_and_fills_have_any_length_and_alignment() -> Result {
    let (_, module, stream) = with_test_kernels();
    let pairs = (0..37).flat_map(|from| (0..18).map(move |to| (from, to)));
    let lengths = [0, 1, 3, 4, 15, 16, 31, 32, 36, 64, 99, 128];
    let jobs = Vec::from_iter(pairs.flat_map(|(from, to)| lengths.map(|len| [from, to, len])));
    let (source, mut expected) = (random::<u8>(200, 1), random::<[u8; 400]>(jobs.len(), 2));
    let mut out = stream.upload(&expected)?;
    module
        .kernel(copy_bytes)?
        .launch(&stream, (&stream.upload(&source)?, &stream.upload(&jobs)?, &mut out))?;
    expected.iter_mut().zip(jobs).for_each(|(out, job)| rearrange(&source, job, out));
    assert!(stream.download(&out)? == expected);
    Ok(())
}

#[test]
fn a_picture_that_is_one_pixel_short_panics_and_a_whole_one_does_not() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, picture) = (module.kernel(box_sums)?, stream.upload(&Vec::from_iter(0..6))?);
    let sums = |pixels, out_len, width| {
        let mut out = stream.zeros(out_len)?;
        kernel.launch_with(
            &stream,
            Shape::new(1, 64),
            (picture.slice(..pixels)?, width, 2, &mut out),
        )?;
        stream.download(&out)
    };
    assert_eq!(sums(6, 6, 3)?, [4, 8, 12, 13, 17, 21]);
    for short in [sums(5, 6, 3), sums(6, 5, 3)] {
        assert_eq!(panic_of(short).message, "index out of bounds: the len is 5 but the index is 5");
    }
    // Twice this width wraps to zero.
    assert!(panic_of(sums(6, 6, 1 << 63)).message.starts_with("index out of bounds: the len is 6"));
    Ok(())
}

#[test]
fn a_gather_panics_at_its_first_bad_index() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, x) = (module.kernel(sum_of_gathered)?, stream.upload(&[1, 10, 100])?);
    let sum = |columns: &[u32], count| {
        let mut out = stream.zeros(1)?;
        kernel.launch_with(
            &stream,
            Shape::new(1, 1),
            (&stream.upload(columns)?, count, &x, &mut out),
        )?;
        stream.download(&out)
    };
    assert_eq!(sum(&[0, 1, 2, 2, 1, 0, 2, 2, 2, 1, 1], 11)?, [542]);
    for bad in 0..11 {
        let columns = Vec::from_iter((0..11).map(|j| if j < bad { 1 } else { 1000 + j }));
        let message = format!("index out of bounds: the len is 3 but the index is {}", 1000 + bad);
        assert_eq!(panic_of(sum(&columns, 11)).message, message);
    }
    assert_eq!(
        panic_of(sum(&[0; 6], 8)).message,
        "index out of bounds: the len is 6 but the index is 6"
    );
    Ok(())
}

#[test]
fn a_light_closure_gets_16_bytes_and_a_heavy_one_an_element_on_both_devices() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut out = stream.zeros(600)?;
    module.kernel(light_ranks)?.launch(&stream, (&mut out,))?;
    assert_eq!(stream.download(&out)?, Vec::from_iter((0..600).map(|i| i / 4)));
    module.kernel(heavy_ranks)?.launch(&stream, (&stream.upload(&[0; 3])?, &mut out))?;
    assert_eq!(stream.download(&out)?, Vec::from_iter((0..600).map(|i| i % 256)));
    Ok(())
}

#[test]
fn an_atomic_addition_of_floats_leaves_a_closure_light() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (mut total, mut out) = (stream.zeros(1)?, stream.zeros(600)?);
    module.kernel(light_ranks_with_total)?.launch(&stream, (&mut total, &mut out))?;
    assert_eq!(stream.download(&out)?, Vec::from_iter((0..600).map(|i| i / 4)));
    assert_eq!(stream.download(&total)?, [(599 * 600 / 2) as f32]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU: the CPU device reports the race"]
fn a_loop_that_waits_with_get_sees_another_blocks_write() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut flags = stream.zeros(3)?;
    module.kernel(spin_with_get)?.launch_with(&stream, Shape::new(2, 1), (&mut flags,))?;
    assert_eq!(stream.download(&flags)?, [2, 7, 7]);
    Ok(())
}

#[test]
fn arithmetic_on_pairs_of_halves_rounds_each_step() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (a, b, mut out) =
        (random::<f16>(50_003, 1), random::<f16>(50_003, 2), stream.zeros(50_003)?);
    module
        .kernel(half_arithmetic)?
        .launch(&stream, (&stream.upload(&a)?, &stream.upload(&b)?, &mut out))?;
    let bits = |value: f16| (!value.is_nan()).then(|| value.to_bits());
    for ((a, b), got) in a.into_iter().zip(b).zip(stream.download(&out)?) {
        assert_eq!(bits(got), bits((a * b + a) * f16::PI - b), "{a} and {b}");
    }
    Ok(())
}

#[test]
fn each_digit_picks_a_byte_modulo_eight() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (picks, mut out) = (stream.upload(&[0x3210, 0x4567, 0x89AF])?, stream.zeros(3)?);
    module.kernel(permute_bytes)?.launch(&stream, (&picks, &mut out))?;
    assert_eq!(stream.download(&out)?, [0xB3A2_9180, 0x4455_6677, 0x8091_A277]);
    Ok(())
}

#[test]
fn an_array_whose_loops_are_unrolled_keeps_its_values_and_needs_no_memory() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut seeds = stream.upload(&[0, 1, u32::MAX])?;
    module.kernel(stir)?.launch(&stream, (&mut seeds,))?;
    assert_eq!(stream.download(&seeds)?, [0, 1, u32::MAX].map(stirred));
    let (_, kernel) = test_support::MODULE.ptx().split_once(".entry stir(").unwrap();
    assert!(!kernel.split_once("\n}").unwrap().0.contains(".local"));
    Ok(())
}
