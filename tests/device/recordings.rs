//! Recorded work does, at each replay, what it would have done call by call.

use cuferry::{Error, Loan, Recording, Shape};
use test_kernels::model::{blend, blend_bound};
use test_kernels::ordering::*;
use test_kernels::symbols::DATA;
use test_support::assert_says;

use crate::common::*;

#[test]
fn a_replay_sees_the_constants_and_buffers_of_its_moment_on_any_stream() -> Result {
    let (device, module, stream) = with_test_kernels();
    let (kernel, key) = (module.kernel(mix)?, module.symbol(&KEY)?);
    let streams = [device.stream()?, device.stream()?, device.stream()?];
    let (mut input, mut data, mut expected) = (stream.zeros(40)?, stream.zeros(40)?, 0);
    let recording = Recording::new(&stream, |stream| {
        (0..3).try_for_each(|_| kernel.launch(stream, (&input, 1000, &mut data)))
    })?;
    assert_eq!(module.symbol(&LAUNCHES)?.read(&stream)?, 0);
    for round in 0..60 {
        let on = |offset| &streams[(round as usize + offset) % 3];
        key.write(on(0), &round)?;
        on(1).fill(&mut input, round * 7)?;
        recording.replay(on(2))?;
        expected = (0..3).fold(expected, |old, _| mixed(old, round * 7, round));
        if round % 20 == 19 {
            assert_eq!(stream.download(&data)?, [expected; 40]);
        }
    }
    assert_eq!(module.symbol(&LAUNCHES)?.read(&stream)?, 180);
    Ok(())
}

#[test]
fn uploads_symbol_writes_fills_and_temporaries_are_the_same_at_each_replay() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, key) = (module.kernel(mix)?, module.symbol(&KEY)?);
    for len in [1, 6, 300_000] {
        let (values, mut result) = (random::<u32>(len, 1), stream.zeros(len)?);
        let (mut triples, mut made) = (stream.zeros::<[u8; 3]>(20)?, None);
        drop(stream.upload(&vec![7_u32; len])?);
        let recording = Recording::new(&stream, |stream| {
            let (temporary, input) = (made.insert(stream.zeros(len)?), stream.upload(&values)?);
            key.write(stream, &3)?;
            kernel.launch(stream, (&input, 0, &mut *temporary))?;
            stream.fill(triples.matrix_mut(5)?.window(1..3, 1..4)?, [1, 2, 3])?;
            stream.copy(&*temporary, &mut result)
        })?;
        assert_eq!(stream.download(&made.unwrap())?, vec![0; len]);
        for _ in 0..3 {
            // This takes over whatever scratch and pooled memory is not the recording's own.
            (0..40).try_for_each(|_| stream.upload(&vec![9_u32; len.min(10_000)]).map(drop))?;
            key.write(&stream, &8)?;
            stream.fill(&mut triples, [0; 3])?;
            recording.replay(&stream)?;
            assert!(stream.download(&result)?.into_iter().eq(values.iter().map(|value| value ^ 3)));
            let is_inside = |i: usize| (1..3).contains(&(i / 5)) && (1..4).contains(&(i % 5));
            let expected = (0..20).map(|i| if is_inside(i) { [1, 2, 3] } else { [0; 3] });
            assert_eq!(stream.download(&triples)?, Vec::from_iter(expected));
        }
    }
    Ok(())
}

#[test]
fn a_panic_names_its_kernel_and_spoils_only_what_follows_from_it() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (good, bad, input) = (module.kernel(mix)?, module.kernel(blend)?, stream.upload(&[1])?);
    let [mut before, mut failed, mut derived, mut after] =
        [(); 4].map(|()| stream.zeros(1).unwrap());
    let recording = Recording::new(&stream, |stream| {
        good.launch(stream, (&input, 0, &mut before))?;
        stream.fill(&mut failed, 0)?;
        bad.launch(stream, (&mut failed, &input, 0, 77))?;
        stream.copy(&failed, &mut derived)?;
        good.launch(stream, (&input, 0, &mut after))
    })?;
    let mut expected = 0;
    // More rounds than a recording has graphs, so that reports are used again.
    for round in 0..6 {
        // In checking mode it is the replay that reports the panic.
        let panic = panic_of(recording.replay(&stream).and_then(|()| stream.synchronize()));
        assert_eq!((&*panic.launch.kernel, panic.launch.number), ("blend", 3 * round + 2));
        assert_eq!(panic_of(stream.download(&derived)).launch, panic.launch);
        expected = mixed(expected, 1, 0);
        assert_eq!([stream.download(&before)?, stream.download(&after)?], [[expected]; 2]);
    }
    Ok(())
}

#[test]
fn a_recording_keeps_its_buffers_and_its_module_and_can_be_dropped_in_flight() -> Result {
    let (device, module, stream) = with_test_kernels();
    let (kernel, input) = (module.kernel(slow_copy)?, stream.upload(&[6; 64])?);
    let mut out = stream.zeros(64)?;
    let recording =
        Recording::new(&stream, |stream| kernel.launch(stream, (&input, SLOW, &mut out)))?;
    drop((kernel, module, input, stream));
    device.release_memory()?;
    let stream = device.stream()?;
    let _others = (stream.upload(&[1; 64])?, stream.upload(&[2; 64])?);
    recording.replay(&stream)?;
    drop(recording);
    let _later = stream.upload(&[3; 64])?;
    assert_eq!(stream.download(&out)?, [6; 64]);
    Ok(())
}

#[test]
fn a_replay_reads_whichever_buffer_is_bound_by_then() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    let (kernel, mut out) = (module.kernel(blend_bound)?, stream.zeros(2)?);
    let recording = Recording::new(&stream, |stream| {
        stream.fill(&mut out, 0)?;
        kernel.launch(stream, (&mut out, 0, 0))
    })?;
    module.bind(&stream, &DATA, stream.upload(&[4, 5])?)?;
    recording.replay(&stream)?;
    assert_eq!(stream.download(&out)?, [4, 5]);

    let mut spoiled = stream.zeros(2)?;
    _ = kernel.launch(&stream, (&mut spoiled, 0, 77));
    module.bind(&stream, &DATA, spoiled)?;
    recording.replay(&stream)?;
    assert_says(panic_of(stream.download(&out)), &["index is 77"]);

    let refused = module.bind(&stream, &DATA, out).unwrap_err();
    assert_says(&refused, &["cannot bind this buffer, which a recording uses"]);
    drop(recording);
    module.bind(&stream, &DATA, refused.buffer)?;
    Ok(())
}

#[test]
fn a_pinned_buffer_must_be_lent_for_as_long_as_the_host_can_reach_it() -> Result {
    let (device, _, stream) = with_test_kernels();
    let (mut from, mut to, mut data) = (device.pinned(1)?, device.pinned(1)?, stream.zeros(1)?);
    let recording = Recording::new(&stream, |stream| {
        stream.copy(&from, &mut data)?;
        stream.copy(&data, &mut to)
    })?;
    from.write()?[0] = 5;
    let refusal = recording.replay_with(&stream, [Loan::write(&mut to)]).unwrap_err();
    assert_says(refusal, &["pinned buffer", "Loan::read"]);
    let refusal = recording.replay_with(&stream, [Loan::read(&from), Loan::read(&to)]).unwrap_err();
    assert_says(refusal, &["pinned buffer", "Loan::write"]);
    assert_eq!(to.read()?, [0]);

    drop(from);
    recording.replay_with(&stream, [Loan::write(&mut to)])?;
    assert_eq!(to.read()?, [5]);
    Ok(())
}

#[test]
fn recordings_nest_and_may_be_empty() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, input, mut data) = (module.kernel(mix)?, stream.upload(&[1])?, stream.zeros(1)?);
    let step = Recording::new(&stream, |stream| kernel.launch(stream, (&input, 0, &mut data)))?;
    let three = Recording::new(&stream, |stream| (0..3).try_for_each(|_| step.replay(stream)))?;
    drop(step);
    Recording::new(&stream, |_| Ok(()))?.replay(&stream)?;
    three.replay(&stream)?;
    assert_eq!(stream.download(&data)?, [(0..3).fold(0, |old, _| mixed(old, 1, 0))]);
    Ok(())
}

#[test]
fn what_needs_the_host_is_refused_and_nothing_runs() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    let (kernel, mut data) = (module.kernel(blend)?, stream.upload(&[1])?);
    module.bind(&stream, &DATA, stream.zeros(1)?)?;
    let refusal = Recording::new(&stream, |stream| {
        stream.fill(&mut data, 2)?;
        for refused in [
            stream.synchronize(),
            stream.record().map(drop),
            stream.fill(module.bound(&DATA)?, 1),
            module.unbind(stream, &DATA).map(drop),
            kernel.apply(stream, &mut [1], (&data, 0, 0)),
        ] {
            assert!(matches!(refused, Err(Error::NotRecordable { .. })), "{refused:?}");
        }
        stream.download(&data).map(drop)
    });
    assert_says(refusal.unwrap_err(), &["cannot download in a recording", "between replays"]);
    assert_eq!(stream.download(&data)?, [1]);

    let recording = Recording::new(&stream, |stream| stream.fill(&mut data, 2))?;
    let refusal = recording.replay(&test_support::device().stream()?).unwrap_err();
    assert_says(refusal, &["the recording belongs to another device"]);
    Ok(())
}

#[test]
fn a_large_download_sees_all_or_none_of_another_threads_replay() -> Result {
    let (device, _, stream) = load_test_kernels(test_support::device_with(|options| {
        options.chunk_bytes = 512;
    }));
    let (mut version, mut data) = (stream.zeros::<u32>(2000)?, stream.zeros(2000)?);
    let recording = Recording::new(&stream, |stream| stream.copy(&version, &mut data))?;
    let other = device.stream()?;
    let read = || {
        let seen = other.download(&data)?;
        assert_eq!(seen, [seen[0]; 2000]);
        Ok(seen[0])
    };
    race_with_writes(|next| stream.fill(&mut version, next).and(recording.replay(&stream)), read)
}

#[test]
fn checking_mode_finds_a_write_out_of_bounds_in_a_replay() -> Result {
    let (_, module, stream) =
        load_test_kernels(test_support::device_with(|options| options.checking = true));
    let (kernel, mut data) = (module.kernel(slow_poke)?, stream.zeros(4)?);
    // SAFETY: in checking mode, the element after the buffer is part of its guard band.
    let recording = Recording::new(&stream, |stream| unsafe {
        kernel.launch_with(stream, Shape::new(1, 1), (0, &mut data, 4))
    })?;
    assert_says(
        recording.replay(&stream).unwrap_err(),
        &["`slow_poke`", "element 4 of argument 2"],
    );
    Ok(())
}

#[test]
fn work_on_the_stream_outside_the_closure_is_refused() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, input, mut data) = (module.kernel(mix)?, stream.upload(&[1])?, stream.zeros(1)?);
    let refusals = [
        Recording::new(&stream, |_| kernel.launch(&stream, (&input, 0, &mut data))),
        Recording::new(&stream, |_| stream.copy(&input, &mut data)),
        Recording::new(&stream, |_| stream.fill(&mut data, 5)),
        Recording::new(&stream, |_| stream.upload_into(&[5], &mut data)),
        Recording::new(&stream, |_| module.symbol(&KEY)?.write(&stream, &5)),
    ];
    assert!(
        refusals.iter().all(|refusal| matches!(refusal, Err(Error::OuterStream))),
        "{refusals:?}"
    );
    assert_eq!(stream.download(&data)?, [0]);
    Ok(())
}
