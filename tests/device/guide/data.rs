//! Chapters 3 to 5.

use cuferry::{Error, Stream};
use test_kernels::guide as gpu;

use crate::common::{Result, with_test_kernels};

#[test]
fn a_kernel_sees_the_constant_that_the_host_wrote() -> Result {
    let (_, module, stream) = with_test_kernels();
    let gain = module.symbol(&gpu::GAIN)?;
    println!("the gain starts at {:?}", gain.read(&stream)?);
    gain.write(&stream, &0.5)?;

    let mut samples = stream.upload(&[2.0, 4.0])?;
    module.kernel(gpu::amplify)?.launch(&stream, (&mut samples,))?;
    println!("{:?}", stream.download(&samples)?);
    assert_eq!(stream.download(&samples)?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn a_global_keeps_its_count_between_launches() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut samples = stream.upload(&[0.5, 1.5, 7.0])?;
    let (clip, clipped) = (module.kernel(gpu::clip)?, module.symbol(&gpu::CLIPPED)?);
    clip.launch(&stream, (&mut samples,))?;
    println!("{} of 3 clipped", clipped.read(&stream)?);

    let mut quiet = stream.upload(&[0.1])?;
    clip.launch(&stream, (&mut quiet,))?;
    println!("{} of 1 clipped", clipped.read(&stream)?);
    assert_eq!(clipped.read(&stream)?, 2);
    assert_eq!(stream.download(&samples)?, [0.5, 1.0, 1.0]);
    Ok(())
}

#[test]
fn a_symbol_is_either_side_of_a_copy() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (levels, saved) = (module.symbol(&gpu::LEVELS)?, module.symbol(&gpu::SAVED_LEVELS)?);
    stream.upload_into(&[0.75, 2.0], levels.slice(2..)?)?;
    stream.copy(levels, saved)?;
    println!("{:?}", saved.read(&stream)?);
    assert_eq!(saved.read(&stream)?, [0.0, 0.25, 0.75, 2.0]);
    Ok(())
}

#[test]
fn a_pointer_symbol_is_bound_to_a_buffer() -> Result {
    let (_, module, stream) = with_test_kernels();
    // `bind` changes the module, so it must be `mut`.
    let mut module = module;
    module.bind(&stream, &gpu::PALETTE, stream.upload(&[0x000000, 0xff8800])?)?;

    let mut pixels = stream.upload(&[1, 0, 1])?;
    module.kernel(gpu::paint)?.launch(&stream, (&mut pixels,))?;
    println!("{:06x?}", stream.download(&pixels)?);
    assert_eq!(stream.download(&pixels)?, [0xff8800, 0x000000, 0xff8800]);
    Ok(())
}

#[test]
fn parts_of_buffers_are_copied() -> Result {
    let (_, _, stream) = with_test_kernels();
    let first = stream.upload(&[1, 2, 3, 4])?;
    let mut second = stream.zeros::<i32>(6)?;
    stream.copy(first.slice(1..)?, second.slice_mut(..3)?)?;
    stream.fill(second.slice_mut(4..)?, 9)?;
    println!("{:?}", stream.download(&second)?);
    assert_eq!(stream.download(&second)?, [2, 3, 4, 0, 9, 9]);
    Ok(())
}

#[test]
fn a_download_into_too_little_room_is_refused() {
    fn program(stream: &Stream) -> Result {
        let data = stream.upload(&[7; 100])?;
        let mut room = [0; 80];
        stream.download_into(&data, &mut room)?;
        Ok(())
    }
    let (_, _, stream) = with_test_kernels();
    assert!(matches!(program(&stream), Err(Error::LengthMismatch { .. })));
}

#[test]
fn a_download_fits_a_part_or_room_made_to_measure() -> Result {
    let (_, _, stream) = with_test_kernels();
    let data = stream.upload(&[7; 100])?;
    let mut room = [0; 80];
    stream.download_into(data.slice(..80)?, &mut room)?;

    let mut all = vec![0; data.len()];
    stream.download_into(&data, &mut all)?;
    println!("{} and {}", room.iter().sum::<i32>(), all.iter().sum::<i32>());
    assert_eq!((room, all), ([7; 80], vec![7; 100]));
    Ok(())
}

#[test]
fn rows_and_rectangles_are_copied() -> Result {
    let (_, _, stream) = with_test_kernels();
    let mut image = stream.zeros::<u8>(3 * 4)?;
    stream.upload_into(&[1, 2, 3, 4], image.matrix_mut(4)?.window(1.., 1..3)?)?;
    for y in 0..3 {
        println!("{:?}", stream.download(image.matrix(4)?.row(y)?)?);
    }
    assert_eq!(stream.download(&image)?, [0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0]);
    Ok(())
}

#[test]
fn pinned_memory_goes_there_and_back() -> Result {
    let (device, module, stream) = with_test_kernels();
    module.symbol(&gpu::GAIN)?.write(&stream, &2.0)?;
    let mut pinned = device.pinned::<f32>(1024)?;
    let mut samples = stream.zeros(1024)?;
    pinned.write()?.fill(1.5);

    // None of these three waits.
    stream.copy(&pinned, &mut samples)?;
    module.kernel(gpu::amplify)?.launch(&stream, (&mut samples,))?;
    stream.copy(&samples, &mut pinned)?;

    // This one does.
    println!("{:?}", &pinned.read()?[..3]);
    assert_eq!(pinned.read()?, [3.0; 1024]);
    Ok(())
}

#[test]
fn a_kernel_is_applied_to_a_host_slice() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut values = vec![1.5; 1_000_000];
    module.symbol(&gpu::GAIN)?.write(&stream, &4.0)?;
    module.kernel(gpu::amplify)?.apply(&stream, &mut values, ())?;
    println!("{:?}", &values[..3]);
    assert!(values.iter().all(|&x| x == 6.0));
    Ok(())
}

#[test]
fn each_launch_sees_the_write_before_it() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (amplify, gain) = (module.kernel(gpu::amplify)?, module.symbol(&gpu::GAIN)?);
    let mut samples = stream.upload(&[1.0; 1000])?;
    for step in [2.0, 3.0, 4.0] {
        gain.write(&stream, &step)?;
        amplify.launch(&stream, (&mut samples,))?;
    }
    // The host waits here, for the first time.
    println!("{:?}", &stream.download(&samples)?[..3]);
    assert_eq!(stream.download(&samples)?, [24.0; 1000]);
    Ok(())
}

#[test]
fn streams_are_ordered_by_their_data() -> Result {
    let (device, module, _) = with_test_kernels();
    let (left, right) = (device.stream()?, device.stream()?);
    let saxpy = module.kernel(gpu::saxpy)?;
    let x = left.upload(&[1.0; 1000])?;
    let (mut a, mut b) = (left.zeros(1000)?, right.zeros(1000)?);

    // Both only read `x`, so neither needs the other's result.
    saxpy.launch(&right, (3.0, &x, &mut b))?;
    saxpy.launch(&left, (2.0, &x, &mut a))?;

    // This reads `b`, so the device holds it back until `right` has written that.
    saxpy.launch(&left, (10.0, &b, &mut a))?;
    println!("{:?}", &right.download(&a)?[..3]);
    assert_eq!(right.download(&a)?, [32.0; 1000]);
    Ok(())
}

#[test]
fn a_pipeline_takes_several_host_slices() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (samples, levels) = (vec![1.5; 1_000_000], vec![2; 1_000_000]);
    let mut out = vec![0.0; 1_000_000];
    module.kernel(gpu::scale_by_level)?.pipeline(&stream, (&samples, &levels, &mut out))?;
    println!("{:?}", &out[..3]);
    assert!(out.iter().all(|&x| x == 3.0));
    Ok(())
}

#[test]
fn a_replay_sees_the_write_before_it() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (amplify, gain) = (module.kernel(gpu::amplify)?, module.symbol(&gpu::GAIN)?);
    let mut samples = stream.upload(&[1.0; 1000])?;
    let three_steps = cuferry::Recording::new(&stream, |stream| {
        (0..3).try_for_each(|_| amplify.launch(stream, (&mut samples,)))
    })?;
    for step in [2.0, 10.0] {
        gain.write(&stream, &step)?;
        three_steps.replay(&stream)?;
    }
    println!("{:?}", &stream.download(&samples)?[..3]);
    assert_eq!(stream.download(&samples)?, [8000.0; 1000]);
    Ok(())
}
