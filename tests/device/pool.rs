//! The memory of dropped buffers is used again, safely and within a limit.

use cuferry::{Buffer, Device, Module, Stream};
use cust::memory::DevicePointer;
use test_kernels::model::blend;
use test_kernels::ordering::slow_copy;
use test_kernels::pipelines::add_to_even;

use crate::common::*;

pub fn with_pool(bytes: usize) -> (Device, Module, Stream) {
    load_test_kernels(test_support::device_with(|options| {
        (options.pool_bytes, options.checking) = (Some(bytes), false);
    }))
}

fn address_of(buffer: &Buffer<u32>) -> u64 {
    DevicePointer::from(buffer).as_raw()
}

#[test]
fn reused_memory_shows_neither_old_data_nor_old_poison() -> Result {
    let (_, module, stream) = with_pool(8 << 20);
    let kernel = module.kernel(blend)?;
    // One length for each way that an upload can take.
    for len in [1, 100, 50_000, 400_000] {
        let (input, zeros) = (stream.upload(&vec![5; len])?, vec![0; len]);
        let makers: [&dyn Fn() -> _; 2] = [&|| stream.zeros(len), &|| stream.upload(&zeros)];
        for (make, ticket) in makers.iter().flat_map(|make| [(make, 0), (make, 9)]) {
            let mut old = stream.upload(&vec![7; len])?;
            kernel.launch(&stream, (&mut old, &input, 0, ticket))?;
            assert_eq!(stream.synchronize().is_err(), ticket != 0);
            let address = address_of(&old);
            drop(old);
            let new = make()?;
            assert_eq!((address_of(&new), stream.download(&new)?), (address, zeros.clone()));
        }
    }
    Ok(())
}

#[test]
fn another_stream_reuses_busy_memory_only_after_its_work() -> Result {
    let (device, module, stream) = with_pool(1 << 20);
    let (other, kernel, input) =
        (device.stream()?, module.kernel(slow_copy)?, stream.upload(&[9; 64])?);
    // So many that the pool hands out a busy one rather than grow.
    let mut doomed = Vec::from_iter((0..20).map(|_| stream.zeros(64).unwrap()));
    let mut saved = stream.zeros(64)?;
    kernel.launch(&stream, (&input, 20 * SLOW, &mut doomed[0]))?;
    doomed[1..].iter_mut().try_for_each(|buffer| stream.copy(&input, buffer))?;
    stream.copy(&doomed[0], &mut saved)?;
    let addresses = Vec::from_iter(doomed.drain(..).map(|buffer| address_of(&buffer)));

    let next = other.upload(&[1; 64])?;
    assert!(addresses.contains(&address_of(&next)));
    assert_eq!(stream.download(&saved)?, [9; 64]);
    assert_eq!(other.download(&next)?, [1; 64]);
    Ok(())
}

#[test]
fn the_pool_stays_within_its_limit_and_empties_on_request() -> Result {
    let (device, _, stream) = with_pool(1 << 20);
    for len in (1..60).map(|step| step * 40_000) {
        drop(stream.zeros::<u8>(len)?);
        stream.synchronize()?;
        assert!(device.pooled_bytes() <= 1 << 20, "{} after {len}", device.pooled_bytes());
    }
    drop(stream.zeros::<u8>(1000)?);
    assert!(device.pooled_bytes() >= 1000);
    device.release_memory()?;
    assert_eq!(device.pooled_bytes(), 0);
    Ok(())
}

#[test]
fn nothing_is_pooled_in_checking_mode_or_with_no_room() -> Result {
    let checking = test_support::device_with(|options| options.checking = true);
    for device in [checking, with_pool(0).0] {
        drop(device.stream()?.zeros::<u8>(1000)?);
        assert_eq!(device.pooled_bytes(), 0);
    }
    Ok(())
}

#[test]
fn an_output_is_zero_wherever_the_kernel_has_not_written() -> Result {
    let (_, module, stream) = with_pool(1 << 20);
    let kernel = module.kernel(add_to_even)?;
    for (len, visits) in [1, 3, 4, 1027].into_iter().flat_map(|len| [(len, 0), (len, 1)]) {
        let expected = Vec::from_iter((0..len).map(|i| if i % 2 == 0 { 5 * visits } else { 0 }));
        let input = stream.upload(&vec![5; len])?;
        drop(stream.upload(&vec![7_u32; len])?);
        for mut out in [stream.zeros(len)?, stream.upload(&vec![7; len])?] {
            kernel.launch(&stream, (&input, &mut out, visits))?;
            assert_eq!(stream.download(&out)?, expected);
        }

        drop(stream.upload(&vec![7_u32; len + 1])?);
        let mut longer = stream.zeros(len + 1)?;
        kernel.launch(&stream, (&input, longer.slice_mut(1..)?, visits))?;
        assert_eq!(stream.download(&longer)?, [&[0], &expected[..]].concat());
    }
    Ok(())
}
