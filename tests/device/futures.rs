//! Waiting as a future gives what blocking gives, on an executor that knows nothing of ours.

use std::pin::{Pin, pin};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use cuferry::{Error, Pending, Recording};
use test_kernels::ordering::slow_copy;
use test_kernels::panics::count_and_poke;

use crate::common::*;

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// Polls only when it is woken, so a lost wake fails the test.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let ((ring, rung), mut future) = (mpsc::channel(), pin!(future));
    let waker = Waker::from(Arc::new(Bell(ring)));
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        rung.recv_timeout(Duration::from_secs(120)).expect("the future is woken");
    }
}

fn poll_once<T>(pending: &mut Pending<T>) -> Poll<cuferry::Result<T>> {
    Pin::new(pending).poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_download_has_the_values_of_its_place_in_the_program() -> Result {
    let (device, _, stream) = with_test_kernels();
    let other = device.stream()?;
    for len in [0, 1, 1025, 700_000] {
        let values = random::<u32>(len, 1);
        let mut buffer = stream.upload(&values)?;
        let before = other.download_async(&buffer);
        stream.fill(&mut buffer, 7)?;
        let after = stream.download_async(&buffer);
        drop(buffer);
        assert!(block_on(after)? == vec![7; len] && block_on(before)? == values);
    }
    Ok(())
}

#[test]
fn a_window_a_symbol_and_more_than_is_kept_pinned_can_be_downloaded() -> Result {
    let (_, module, stream) =
        load_gpu_kernels(test_support::device_with(|it| it.staging_bytes = 10_000));
    let values = Vec::from_iter(0..4000);
    let buffer = stream.upload(&values)?;
    assert_eq!(block_on(stream.download_async(buffer.matrix(10)?.window(1..3, 4..5)?))?, [14, 24]);
    assert_eq!(block_on(stream.download_async(module.symbol(&gpu::STEP)?))?, [1]);
    let all = [4000, 2000, 1000, 1000, 2000]
        .map(|len| stream.download_async(buffer.slice(..len).unwrap()));
    for pending in all {
        let found = block_on(pending)?;
        assert!(found.len() >= 1000 && values.starts_with(&found));
    }
    Ok(())
}

#[test]
fn each_kind_of_future_is_pending_while_the_device_works_and_wakes_its_latest_waker() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, input, mut out) =
        (module.kernel(slow_copy)?, stream.upload(&[5])?, stream.zeros(1)?);
    // Pinning memory can wait for the device, so this gets that done.
    block_on(stream.download_async(&input))?;
    // A host that is held up can miss the kernel, and then tries again.
    for _ in 0..50 {
        kernel.launch(&stream, (&input, 10 * SLOW, &mut out))?;
        let (mut event, mut idle, mut download) =
            (stream.record()?.reached(), stream.synchronize_async(), stream.download_async(&out));
        if poll_once(&mut download).is_pending()
            && poll_once(&mut idle).is_pending()
            && poll_once(&mut event).is_pending()
        {
            assert_eq!(block_on(download)?, [5]);
            return block_on(idle).and(block_on(event));
        }
    }
    panic!("the futures were always ready at once");
}

#[test]
fn a_future_that_is_dropped_early_disturbs_no_other() -> Result {
    let (device, module, slow) = with_test_kernels();
    let (kernel, quick) = (module.kernel(slow_copy)?, device.stream()?);
    for round in 0..20 {
        let mut out = slow.zeros(1)?;
        kernel.launch(&slow, (&slow.upload(&[u32::MAX])?, SLOW, &mut out))?;
        _ = poll_once(&mut slow.download_async(&out));
        // On the same stream, this lands in the memory that the dropped download is still to write.
        let stream = if round % 2 == 0 { &slow } else { &quick };
        let next = stream.download_async(&stream.upload(&[round])?);
        slow.synchronize()?;
        assert_eq!(block_on(next)?, [round]);
    }
    Ok(())
}

#[test]
fn a_panic_reaches_the_futures_that_depend_on_it_and_no_other() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (poke, mut spoiled, sound) =
        (module.kernel(count_and_poke)?, stream.zeros(3)?, stream.upload(&[1])?);
    poke.launch(&stream, (&mut spoiled, 3))?;
    let (bad, good) = (stream.download_async(&spoiled), stream.download_async(&sound));
    assert_eq!(block_on(good)?, [1]);
    assert_eq!(&*panic_of(block_on(bad)).launch.kernel, "count_and_poke");
    // This reuses the spoiled download's memory.
    assert_eq!(block_on(stream.download_async(&sound))?, [1]);
    block_on(stream.synchronize_async())?;

    poke.launch(&stream, (&mut stream.zeros(3)?, 3))?;
    panic_of(block_on(stream.synchronize_async()));
    stream.synchronize()
}

#[test]
fn a_recording_refuses_to_wait() -> Result {
    let (_, _, stream) = with_gpu_kernels();
    let buffer = stream.upload(&[1])?;
    let outcomes = [
        Recording::new(&stream, |stream| block_on(stream.synchronize_async())),
        Recording::new(&stream, |stream| block_on(stream.download_async(&buffer)).map(drop)),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::NotRecordable { .. }))));
    Ok(())
}
