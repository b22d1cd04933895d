//! A kernel's panic is an ordinary error, and follows the data.

use cuferry::Shape;
use test_kernels::panics::*;
use test_support::assert_says;

use crate::common::*;

#[test]
fn each_kind_of_panic_comes_back_with_its_place_and_message() -> Result {
    let (device, module, stream) = load_test_kernels(deferring());
    let (kernel, values) = (module.kernel(fail)?, stream.upload(&[0, 1, 2])?);
    let source = include_str!("../kernels/src/panics.rs");
    let formatted = |on_gpu, on_cpu| if device.is_gpu() { on_gpu } else { on_cpu };
    let cases = [
        ("values[two as usize + 5]", "index out of bounds: the len is 3 but the index is 7"),
        ("assert!(two < zero", "two is not less"),
        (".unwrap()", "called `Option::unwrap()` on a `None` value"),
        ("two / zero", "attempt to divide by zero"),
        (".expect(", "100% sure"),
        ("u8::try_from", "called `Result::unwrap()` on an `Err` value"),
        ("values[1..", "range end index 7 out of range for slice of length 3"),
        ("panic!(", formatted("saw {..} of {..}%", "saw     2 of 0%")),
        (
            "assert_eq!",
            formatted("failed\n  left: {..}\n right: {..}", "failed\n  left: 0\n right: 2"),
        ),
        ("values[9]", "index out of bounds: the len is 3 but the index is 9"),
    ];
    for (how, (code, message)) in (0..).zip(cases) {
        let mut out = stream.zeros(1)?;
        kernel.launch_with(&stream, Shape::new(3, 64), (how, &values, &mut out))?;
        let panic = panic_of(stream.download(&out));
        assert_says(&panic.message, &[message]);
        assert_eq!(
            (&*panic.launch.kernel, panic.block, panic.thread),
            ("fail", [1, 0, 0], [3, 0, 0])
        );
        assert!(panic.file.replace('\\', "/").ends_with("kernels/src/panics.rs"), "{}", panic.file);
        assert_says(source.lines().nth(panic.line as usize - 1).unwrap(), &[code]);
    }

    let mut out = stream.zeros(1)?;
    kernel.launch_with(&stream, Shape::new(3, 64), (99, &values, &mut out))?;
    assert_eq!(stream.download(&out)?, [42]);
    stream.synchronize()
}

#[test]
fn a_safe_kernel_that_writes_one_past_the_end_panics() -> Result {
    let (device, module, stream) = load_gpu_kernels(deferring());
    let traps = device.is_gpu() && module.compiler() == cuferry::Compiler::CudaBuilder;
    // A trap ends all use of the GPU in its process.
    if traps && !test_support::is_child() {
        test_support::rerun_in_child(|child| child);
        return Ok(());
    }
    let mut data = stream.zeros(101)?;
    module.kernel(gpu::poke)?.launch(&stream, (data.slice_mut(..100)?, 100, 7))?;
    if traps {
        assert_says(stream.synchronize().unwrap_err(), &["`poke`", "LAUNCH_FAILED"]);
        return Ok(());
    }
    assert_says(
        panic_of(stream.synchronize()).to_string().replace('\\', "/"),
        &["`poke`", "gpu/src/slips.rs:", "the len is 100 but the index is 100"],
    );
    assert_eq!(stream.download(data.slice(100..)?)?, [0]);
    Ok(())
}

#[test]
fn the_error_names_the_launch_that_failed_among_thousands() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, mut data) = (module.kernel(fail_at)?, stream.zeros(8)?);
    for number in 1..=5000 {
        kernel.launch(
            &stream,
            (&mut data, if number == 1234 || number == 4000 { 5 } else { usize::MAX }),
        )?;
    }
    assert_eq!(panic_of(stream.download(&data)).launch.number, 1234);
    Ok(())
}

#[test]
fn a_failure_follows_copies_and_launches_across_streams_until_overwritten() -> Result {
    let (device, module, first) = load_test_kernels(deferring());
    let (second, third) = (device.stream()?, device.stream()?);
    let [mut failed, mut copied, mut derived, untouched] =
        [(); 4].map(|()| first.upload(&[1_u32; 4]).unwrap());
    let mut pinned = device.pinned(4)?;
    module.kernel(fail_at)?.launch(&first, (&mut failed, 2))?;
    second.copy(&failed, &mut copied)?;
    module.kernel(test_kernels::launches::add_from)?.launch(&third, (&mut derived, &copied, 1))?;
    first.copy(&derived, &mut pinned)?;

    let mut room = [9; 4];
    assert_eq!(&*panic_of(second.download_into(&derived, &mut room)).launch.kernel, "fail_at");
    assert_eq!(room, [9; 4]);
    assert_eq!(panic_of(pinned.read()).message, "the chosen one");
    assert_eq!(third.download(&untouched)?, [1; 4]);

    third.fill(failed.slice_mut(..3)?, 7)?;
    panic_of(third.download(&failed));
    third.upload_into(&[8], failed.slice_mut(3..)?)?;
    assert_eq!(third.download(&failed)?, [7, 7, 7, 8]);
    second.copy(&untouched, &mut pinned)?;
    assert_eq!(pinned.read()?, [1; 4]);
    Ok(())
}

#[test]
fn large_transfers_respect_and_clear_a_failure() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let mut data = stream.zeros(1 << 22)?;
    module.kernel(fail_everywhere)?.launch(&stream, (&mut data,))?;
    assert_eq!(panic_of(stream.download(&data)).message, "assertion failed: *x != 0");
    stream.upload_into(&vec![3; 1 << 22], &mut data)?;
    assert!(stream.download(&data)?.iter().all(|&x| x == 3));
    Ok(())
}

#[test]
fn a_write_to_a_window_does_not_spread_a_failure() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let mut data = stream.zeros(16)?;
    module.kernel(fail_at)?.launch(&stream, (data.slice_mut(6..7)?, 0))?;
    stream.upload_into(&[1; 8], data.matrix_mut(4)?.window(.., ..2)?)?;
    assert_eq!(stream.download(data.slice(..6)?)?, [1, 1, 0, 0, 1, 1]);
    panic_of(stream.download(data.slice(6..7)?));
    Ok(())
}

#[test]
fn a_fill_of_many_commands_takes_no_failure_from_the_gaps() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (mut data, value) = (stream.zeros::<u64>(16)?, 1 << 32 | 2);
    module.kernel(fail_at)?.launch(&stream, (data.slice_mut(2..3)?.cast()?, 0))?;
    stream.fill(data.matrix_mut(4)?.window(.., ..2)?, value)?;
    assert_eq!(stream.download(data.matrix(4)?.row(2)?)?, [value, value, 0, 0]);
    assert_eq!(stream.download(data.matrix(4)?.window(.., ..2)?)?, [value; 8]);
    panic_of(stream.download(data.slice(2..3)?));
    Ok(())
}

#[test]
fn a_window_is_spoiled_and_cleared_row_by_row() -> Result {
    // One height for each way that an upload can take.
    for rows in [3, 1 << 16] {
        let (_, module, stream) = load_test_kernels(deferring());
        let (mut failed, mut data) = (stream.zeros(rows)?, stream.zeros(3 * rows)?);
        module.kernel(fail_at)?.launch(&stream, (&mut failed, 0))?;
        stream.copy(&failed, data.matrix_mut(3)?.window(.., 1..2)?)?;
        assert!(stream.download(data.matrix(3)?.window(.., 2..)?)? == vec![0; rows]);
        panic_of(stream.download(data.matrix(3)?.row(rows - 1)?));

        stream.upload_into(&vec![5; rows], data.matrix_mut(3)?.window(.., 1..2)?)?;
        assert!(stream.download(&data)? == [0, 5, 0].repeat(rows));
    }
    Ok(())
}

#[test]
fn a_very_tall_window_loses_no_failure() -> Result {
    const ROWS: usize = (1 << 16) + 1;
    let (_, module, stream) = load_test_kernels(deferring());
    let (mut failed, mut data) = (stream.zeros(ROWS)?, stream.zeros(2 * ROWS)?);
    module.kernel(fail_at)?.launch(&stream, (&mut failed, 0))?;
    stream.copy(&failed, data.matrix_mut(2)?.window(.., 1..)?)?;
    stream.copy(&stream.zeros(ROWS)?, data.matrix_mut(2)?.window(.., ..1)?)?;
    for row in [0, ROWS / 2, ROWS - 1] {
        panic_of(stream.download(data.matrix(2)?.window(row..=row, 1..)?));
    }
    stream.fill(data.matrix_mut(2)?, 3)?;
    assert!(stream.download(&data)? == vec![3; 2 * ROWS]);
    Ok(())
}

#[test]
fn a_failure_passes_through_the_symbols_that_a_kernel_uses_and_no_others() -> Result {
    let (_, mut module, stream) = load_test_kernels(deferring());
    let (counter, scaler) = (module.kernel(count_then_fail)?, module.kernel(scale)?);
    let [mut failed, mut later, mut unrelated] = [(); 3].map(|()| stream.upload(&[1]).unwrap());
    counter.launch(&stream, (1, &mut failed))?;
    counter.launch(&stream, (0, &mut later))?;
    scaler.launch(&stream, (&mut unrelated,))?;
    assert_eq!(panic_of(module.symbol(&PROGRESS)?.read(&stream)).launch.number, 1);
    assert_eq!(panic_of(stream.download(&later)).launch.number, 1);
    assert_eq!(stream.download(&unrelated)?, [1]);

    module.symbol(&PROGRESS)?.write(&stream, &5)?;
    assert_eq!(module.symbol(&PROGRESS)?.read(&stream)?, 5);
    stream.copy(&failed, module.symbol(&SCALE)?)?;
    scaler.launch(&stream, (&mut unrelated,))?;
    panic_of(stream.download(&unrelated));

    module.bind(&stream, &test_kernels::symbols::DATA, failed)?;
    let mut through_pointer = stream.zeros(1)?;
    module.kernel(test_kernels::symbols::read_bound)?.launch(&stream, (&mut through_pointer,))?;
    assert_eq!(panic_of(stream.download(&through_pointer)).launch.number, 1);
    Ok(())
}

#[test]
fn synchronize_reports_only_what_nobody_has_heard_of() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, mut seen, mut unseen) =
        (module.kernel(fail_at)?, stream.zeros(1)?, stream.zeros(1)?);
    kernel.launch(&stream, (&mut seen, 0))?;
    kernel.launch(&stream, (&mut unseen, 0))?;
    assert_eq!(panic_of(stream.download(&seen)).launch.number, 1);
    drop(unseen);
    assert_eq!(panic_of(stream.synchronize()).launch.number, 2);
    stream.synchronize()?;
    // The freed memory's failure must not pass to whoever gets it next.
    assert_eq!(stream.download(&stream.zeros::<u32>(1)?)?, [0]);
    Ok(())
}

#[test]
fn synchronize_reports_independent_panics_one_by_one() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, mut data) = (module.kernel(fail_at)?, stream.zeros(2)?);
    // The second launch only works on what the first has spoiled.
    for element in [0, 0, 1] {
        kernel.launch(&stream, (data.slice_mut(element..=element)?, 0))?;
    }
    assert_eq!(panic_of(stream.synchronize()).launch.number, 1);
    assert_eq!(panic_of(stream.synchronize()).launch.number, 3);
    stream.synchronize()
}

#[test]
fn a_stream_reports_its_panic_even_if_another_stream_spoiled_the_input() -> Result {
    let (device, module, first) = load_test_kernels(deferring());
    let (kernel, second, mut data) = (module.kernel(fail_at)?, device.stream()?, first.zeros(1)?);
    for stream in [&first, &second, &second] {
        kernel.launch(stream, (&mut data, 0))?;
    }
    assert_eq!(panic_of(second.synchronize()).launch.number, 2);
    assert_eq!(panic_of(first.synchronize()).launch.number, 1);
    assert_eq!(panic_of(second.download(&data)).launch.number, 1);
    second.synchronize()
}

#[test]
fn a_panic_does_not_reach_back_to_an_earlier_launch_on_another_stream() -> Result {
    let (device, module, first) = load_test_kernels(deferring());
    let (kernel, second) = (module.kernel(count_and_poke)?, device.stream()?);
    let (mut good, mut bad) = (first.zeros(1)?, second.zeros(1)?);
    kernel.launch(&first, (&mut good, 0))?;
    kernel.launch(&second, (&mut bad, 5))?;
    assert_eq!(panic_of(second.synchronize()).launch.number, 2);
    assert_eq!(first.download(&good)?, [7]);
    assert_eq!(panic_of(module.symbol(&PROGRESS)?.read(&first)).launch.number, 2);
    Ok(())
}

#[test]
fn a_failure_that_has_been_reported_does_not_hide_a_new_one() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    for number in [1, 2] {
        module.kernel(count_and_poke)?.launch(&stream, (&mut stream.zeros(1)?, 5))?;
        assert_eq!(panic_of(stream.synchronize()).launch.number, number);
    }
    Ok(())
}

#[test]
fn a_barrier_after_a_panic_does_not_hang() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let mut out = stream.zeros(64)?;
    module.kernel(fail_before_barrier)?.launch(&stream, (&mut out,))?;
    assert_eq!(panic_of(stream.download(&out)).thread, [40, 0, 0]);
    Ok(())
}

#[test]
fn zipping_unequal_lengths_panics_with_both() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, mut data) = (module.kernel(test_kernels::launches::add_from)?, stream.zeros(5)?);
    kernel.launch(&stream, (data.slice_mut(..0)?, &stream.zeros(4)?, 1))?;
    assert_eq!(panic_of(stream.synchronize()).message, "cannot zip 0 elements with 4");

    kernel.launch(&stream, (&mut data, &stream.zeros(4)?, 1))?;
    let panic = panic_of(stream.download(&data));
    assert_eq!(panic.message, "cannot zip 5 elements with 4");
    assert!(panic.file.ends_with("launches.rs"), "{}", panic.file);
    Ok(())
}
