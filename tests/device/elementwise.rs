//! Element-wise kernels.

use test_kernels::elementwise::*;

use crate::common::*;

#[test]
fn modify_array_is_right_at_every_length_and_alignment() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let (kernel, values) = (module.kernel(gpu::modify_array)?, random::<i32>(2100, 1));
    let mut data = stream.zeros(values.len())?;
    module.symbol(&gpu::STEP)?.write(&stream, &i32::MAX)?;
    for start in 0..5 {
        for len in (0..10).chain(1020..1030).chain([2048]) {
            stream.upload_into(&values, &mut data)?;
            kernel.launch(&stream, (data.slice_mut(start..start + len)?,))?;
            let mut expected = values.clone();
            expected[start..start + len].iter_mut().for_each(|x| *x = x.wrapping_add(i32::MAX));
            assert_eq!(stream.download(&data)?, expected, "{len} elements from {start}");
        }
    }
    Ok(())
}

#[test]
fn the_textbook_kernel_stops_at_the_end_of_its_array() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let mut data = stream.upload(&Vec::from_iter(0..400))?;
    module.kernel(gpu::modify_array_textbook)?.launch(&stream, (data.slice_mut(..300)?,))?;
    assert_eq!(stream.download(&data)?, Vec::from_iter((1..301).chain(300..400)));
    Ok(())
}

#[test]
fn zipped_arrays_may_each_have_their_own_alignment() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let (host_a, host_b) = (random_floats(1010, 1), random_floats(1010, 2));
    let (a, b, kernel) =
        (stream.upload(&host_a)?, stream.upload(&host_b)?, module.kernel(gpu::add)?);
    for [i, j, k] in [[0, 0, 0], [1, 1, 1], [1, 0, 0], [0, 2, 3]] {
        let mut c = stream.zeros(1010)?;
        kernel.launch(
            &stream,
            (a.slice(i..i + 1001)?, b.slice(j..j + 1001)?, c.slice_mut(k..k + 1001)?),
        )?;
        let expected = Vec::from_iter((0..1001).map(|n| host_a[i + n] + host_b[j + n]));
        assert_eq!(stream.download(c.slice(k..k + 1001)?)?, expected);
    }
    Ok(())
}

#[test]
fn bytes_become_floats() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (bytes, mut floats) = (random::<u8>(1001, 1), stream.zeros(1001)?);
    module.kernel(bytes_to_floats)?.launch(&stream, (&stream.upload(&bytes)?, &mut floats))?;
    assert_eq!(
        stream.download(&floats)?,
        Vec::from_iter(bytes.iter().map(|&byte| f32::from(byte) / 255.0))
    );
    Ok(())
}

#[test]
fn a_kernel_can_have_two_outputs() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (values, mut both) = (random::<u32>(999, 1), stream.zeros(2 * 999)?);
    let (quotients, remainders) = both.split_at_mut(999)?;
    module.kernel(divide)?.launch(&stream, (&stream.upload(&values)?, 7, quotients, remainders))?;
    let expected = values.iter().map(|x| x / 7).chain(values.iter().map(|x| x % 7));
    assert_eq!(stream.download(&both)?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn elements_can_be_structs() -> Result {
    let (_, module, stream) = with_test_kernels();
    let at = |i: i16, time: f32| Particle {
        position: [f32::from(i) + time, 2.0 * time, -time],
        velocity: [1.0, 2.0, -1.0],
    };
    let mut particles = stream.upload(&Vec::from_iter((0..777).map(|i| at(i, 0.0))))?;
    module.kernel(advance)?.launch(&stream, (&mut particles, 0.5))?;
    assert_eq!(stream.download(&particles)?, Vec::from_iter((0..777).map(|i| at(i, 0.5))));
    Ok(())
}

#[test]
fn elements_can_be_three_bytes() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (pixels, kernel) = (random::<[u8; 3]>(500, 1), module.kernel(swap_red_and_blue)?);
    for start in 0..17 {
        let (mut data, mut expected) = (stream.upload(&pixels)?, pixels.clone());
        kernel.launch(&stream, (data.slice_mut(start..490)?,))?;
        expected[start..490].iter_mut().for_each(|pixel| pixel.reverse());
        assert_eq!(stream.download(&data)?, expected);
    }
    Ok(())
}
