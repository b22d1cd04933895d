//! What happens where a process ends or forks.

use test_kernels::ordering::fetch_slowly;
use test_support::{assert_says, is_child, rerun_in_child};

use crate::common::*;

/// Fails a launch in a child process, which then does `finish`. Returns the child's standard error.
fn after_a_panic(finish: impl FnOnce(cuferry::Stream)) -> Option<String> {
    if !is_child() {
        // On the CPU device, a backtrace can take longer than the end of the process waits.
        let child =
            rerun_in_child(|child| child.env_remove("CUFERRY_CHECK").env("RUST_BACKTRACE", "0"));
        return String::from_utf8(child.stderr).ok();
    }
    let (device, module, stream) = with_test_kernels();
    let (shape, mut empty) = (cuferry::Shape::new(1, 1), stream.zeros(0).unwrap());
    module.kernel(fetch_slowly).unwrap().launch_with(&stream, shape, (1000, &mut empty)).unwrap();
    std::mem::forget((device, module, empty));
    finish(stream);
    None
}

const UNHEARD: [&str; 3] = ["`fetch_slowly`", "index is 0", "nothing read its results"];

#[test]
fn a_panic_that_nobody_heard_of_is_printed_when_its_stream_is_dropped() {
    after_a_panic(drop).inspect(|said| assert_says(said, &UNHEARD));
}

#[test]
fn or_else_when_the_process_ends() {
    after_a_panic(std::mem::forget).inspect(|said| assert_says(said, &UNHEARD));
}

#[test]
fn a_panic_that_was_returned_is_not_printed() {
    let said = after_a_panic(|stream| drop(panic_of(stream.synchronize())));
    said.inspect(|said| assert!(!said.contains("fetch_slowly"), "{said}"));
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_is_told_so_and_the_parent_goes_on() -> Result {
    use cuferry::{Device, DeviceChoice, Error};

    unsafe extern "C" {
        fn fork() -> i32;
        fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
        safe fn _exit(status: i32) -> !;
    }
    if !is_child() {
        rerun_in_child(|child| child);
        return Ok(());
    }
    let (device, module, stream) = with_test_kernels();
    let (kernel, mut data) = (module.kernel(fetch_slowly)?, stream.upload(&[7])?);
    stream.synchronize()?;
    // SAFETY: no other thread is at work, so none holds a lock.
    let child = unsafe { fork() };
    if child == 0 {
        let outcomes = [
            kernel.launch(&stream, (0, &mut data)),
            stream.download(&data).map(drop),
            stream.zeros::<u8>(1).map(drop),
            stream.synchronize(),
            device.stream().map(drop),
            Device::open(DeviceChoice::Cpu).map(drop),
        ];
        drop((kernel, data, stream, module, device));
        _exit(
            outcomes.iter().filter(|outcome| !matches!(outcome, Err(Error::Forked))).count() as i32
        );
    }
    let mut status = -1;
    // SAFETY: the status goes to a local.
    unsafe { waitpid(child, &mut status, 0) };
    assert_eq!((status, stream.download(&data)?), (0, vec![7]));
    Ok(())
}
