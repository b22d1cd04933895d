//! Allocations and fills that must not happen, which the fake driver shows by refusing them.

use cuferry::Recording;
use test_kernels::pipelines::add_to_even;

use super::with_failures;
use crate::common::*;
use crate::pipelines::with_chunks;
use crate::pool::with_pool;

/// The fake driver refuses the third allocation once, and always says that 512 MiB are free.
#[test]
fn the_pool_counts_as_free_and_is_given_back_before_an_allocation_fails() -> Result {
    with_failures(&["cuMemAlloc_v2:2:3"], || {
        let (device, _, stream) = with_pool(1 << 20);
        drop((stream.zeros::<u32>(1024)?, stream.zeros::<u32>(1024)?));
        assert_eq!(device.free_bytes()?, (1 << 29) + 8192);
        assert_eq!(stream.download(&stream.zeros::<u32>(5000)?)?, [0; 5000]);
        assert_eq!(device.pooled_bytes(), 20_480);
        Ok(())
    })
}

#[test]
fn an_output_that_a_kernel_overwrites_is_not_filled_first() -> Result {
    with_failures(&["cuMemsetD32Async:1"], || {
        let (_, module, stream) = with_pool(1 << 20);
        let (input, mut out) = (stream.upload(&[5; 8])?, stream.zeros(8)?);
        module.kernel(add_to_even)?.launch(&stream, (&input, &mut out, 1))?;
        assert!(stream.download(&out).is_ok());
        assert!(stream.download(&stream.zeros::<u32>(8)?).is_err());
        Ok(())
    })
}

/// The fake driver refuses a ninth allocation, and each of the eight slots takes one.
#[test]
fn a_pipelines_device_memory_does_not_grow_with_the_slices() -> Result {
    with_failures(&["cuMemAlloc_v2:1:9"], || {
        let (_, module, stream) = with_chunks(16 << 10, 256 << 20);
        let (input, mut out) = (vec![5; 1 << 20], vec![7; 1 << 20]);
        module.kernel(add_to_even)?.pipeline(&stream, (&input, &mut out, 1))?;
        assert!(stream.zeros::<u32>(1).is_err());
        Ok(())
    })
}

/// The fake driver refuses a second graph.
#[test]
fn a_recording_has_one_graph_until_replays_overlap() -> Result {
    with_failures(&["cuGraphCreate:1:2"], || {
        let (_, _, stream) = with_pool(0);
        let mut data = stream.zeros::<u32>(8)?;
        let recording = Recording::new(&stream, |stream| stream.fill(&mut data, 5))?;
        (0..10).try_for_each(|_| recording.replay(&stream).and_then(|()| stream.synchronize()))?;
        assert!(Recording::new(&stream, |stream| stream.fill(&mut data, 6)).is_err());
        Ok(())
    })
}
