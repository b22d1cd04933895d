//! Structs, enums and the standard types, and structs of views.

use std::num::NonZero;

use cuferry::{Buffer, Error, Recording};
use glam::{Vec4, vec3};
use test_kernels::data::*;
use test_support::{assert_says, device_with};

use crate::common::{Result, deferring, load_test_kernels, with_test_kernels};

fn things(len: usize) -> Vec<Thing> {
    let first = Thing {
        is_on: true,
        colour: Vec4::X,
        shape: Shape::Point,
        next: None,
        pair: (4, None),
        flags: [[false; 3]; 2],
    };
    Vec::from_iter((0..len).map(|i| {
        let mut thing = first;
        (0..i % 7).for_each(|_| thing.change(i));
        thing
    }))
}

fn changed(things: &[Thing]) -> Vec<Thing> {
    let mut things = things.to_vec();
    things.iter_mut().enumerate().for_each(|(i, thing)| thing.change(i));
    things
}

#[test]
fn a_struct_with_every_kind_of_field_crosses_by_each_way() -> Result {
    let (_, module, stream) = with_test_kernels();
    let kernel = module.kernel(change_things)?;
    for len in [0, 1, 77, 40_000] {
        let mut values = things(len);
        let (mut buffer, expected) = (stream.upload(&values)?, changed(&values));
        kernel.launch(&stream, (&mut buffer,))?;
        assert!(stream.download(&buffer)? == expected);

        kernel.apply(&stream, &mut values, ())?;
        assert!(values == expected);

        let thing = things(4)[3];
        stream.fill(&mut buffer, thing)?;
        stream.download_into(&buffer, &mut values)?;
        assert!(values == vec![thing; len]);
    }
    Ok(())
}

#[test]
fn tuples_and_options_are_elements_at_any_offset() -> Result {
    let (_, module, stream) = with_test_kernels();
    let values = Vec::from_iter((0..1000_u16).map(|i| (i % 3 != 0, i)));
    for start in 0..5 {
        let (input, mut halves) = (stream.upload(&values)?, stream.upload(&[Some(7_u16); 1000])?);
        module
            .kernel(halve_even)?
            .launch(&stream, (input.slice(start..)?, halves.slice_mut(start..)?))?;
        let half = |i: u16| {
            if usize::from(i) < start {
                Some(7)
            } else {
                [2, 4].contains(&(i % 6)).then_some(i / 2)
            }
        };
        assert_eq!(stream.download(&halves)?, Vec::from_iter((0..1000).map(half)));
    }
    assert_eq!(stream.download(&stream.zeros::<(bool, u16)>(2)?)?, [(false, 0); 2]);
    Ok(())
}

#[test]
fn enums_are_parameters_slices_and_constants() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    let (ball, five) =
        (Shape::Ball { centre: vec3(1.0, 2.0, 3.0), radius: 0.5 }, NonZero::new(5).unwrap());
    let [a, b, card] =
        [Shape::Letter('a', true), Shape::Letter('b', false), Shape::Card(Suit::Clubs, five)];
    module.bind(&stream, &BOUND_SHAPES, stream.upload(&[b])?)?;
    let (kernel, slice, mut out) =
        (module.kernel(collect_shapes)?, stream.upload(&[ball])?, stream.upload(&[b; 9])?);

    kernel.launch(
        &stream,
        (ball, true, Some('ß'), (Suit::Clubs, five), [card, a], &slice, &mut out),
    )?;
    assert_eq!(
        stream.download(&out)?,
        [ball, Shape::Letter('ß', true), card, card, a, a, Shape::Point, b, ball]
    );

    module.symbol(&SUIT)?.write(&stream, &Some(Suit::Hearts))?;
    stream.upload_into(&[ball], module.symbol(&SHAPES)?.slice(1..)?)?;
    assert_eq!(module.symbol(&SHAPES)?.read(&stream)?, [a, ball]);
    kernel.launch(&stream, (a, false, None, (Suit::Clubs, five), [b, b], &slice, &mut out))?;
    assert_eq!(
        stream.download(&out)?,
        [a, Shape::Point, Shape::Card(Suit::Hearts, five), b, b, a, ball, b, ball]
    );
    Ok(())
}

#[test]
fn a_generic_enum_crosses_to_a_generic_kernel() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut suits = [Either::One(Suit::Hearts), Either::Many([Suit::Clubs; 3])];
    module.kernel(spread::<Suit>)?.apply(&stream, &mut suits, (true,))?;
    assert_eq!(suits, [Either::Many([Suit::Hearts; 3]), Either::Many([Suit::Clubs; 3])]);
    let mut floats = [Either::One(0.5)];
    module.kernel(spread::<f32>)?.apply(&stream, &mut floats, (false,))?;
    assert_eq!(floats, [Either::One(0.5)]);
    Ok(())
}

#[test]
fn a_failed_launch_leaves_values_that_the_next_can_read() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (mut values, mut counts) =
        (stream.upload(&[Large::Numbers([255; 100]); 64])?, stream.zeros(64)?);
    module.kernel(fail_halfway)?.launch(&stream, (0, &mut values))?;
    // A flag of 255 would index far outside its table.
    module.kernel(count_flags)?.launch(&stream, (&values, &mut counts))?;
    assert_says(stream.download(&counts).unwrap_err(), &["fail_halfway", "divide by zero"]);
    Ok(())
}

#[test]
fn a_failed_pipeline_leaves_each_element_whole() -> Result {
    let device = device_with(|options| options.chunk_bytes = 256 << 10);
    let (module, stream) = (device.load(&test_support::MODULE)?, device.stream()?);
    let mut values = vec![[1_u8; 3]; 1 << 20];
    values[900_000] = [0; 3];
    assert!(module.kernel(invert_triples)?.apply(&stream, &mut values, ()).is_err());
    assert!(values.iter().all(|&[a, b, c]| a == b && b == c));
    Ok(())
}

#[test]
fn an_upload_inside_a_recording_has_its_values_before_any_replay() -> Result {
    let ((_, _, stream), mut made) = (with_test_kernels(), None);
    let _recording = Recording::new(&stream, |stream| {
        stream.upload(&[Suit::Hearts; 5]).map(|buffer| made = Some(buffer))
    })?;
    assert_eq!(stream.download(&made.unwrap())?, [Suit::Hearts; 5]);
    Ok(())
}

#[test]
fn a_type_that_the_two_builds_lay_out_differently_is_named_with_its_cure() {
    let (_, module, _) = with_test_kernels();
    let outer = module.kernel(differing::takes_outer).unwrap_err();
    assert!(matches!(outer, Error::PtxMismatch { .. }));
    assert_says(outer, &["differing::Reordered` is laid out differently", "#[repr(C)]"]);
    assert_says(
        module.kernel(differing::takes_narrow_tag).unwrap_err(),
        &["NarrowTag`", "#[repr(u8)]"],
    );
    assert_says(
        module.symbol(&differing::RENUMBERED).unwrap_err(),
        &["Renumbered`", "#[repr(u8)]"],
    );
}

#[test]
fn a_struct_of_views_is_passed_ordered_and_poisoned_field_by_field() -> Result {
    let (device, module, stream) = load_test_kernels(deferring());
    let (starts, mut columns) = (stream.upload(&[0, 2, 2, 3])?, stream.upload(&[0, 1, 1])?);
    let (values, x, bias) =
        (stream.upload(&[1, 2, 3])?, stream.upload(&[10, 100])?, stream.upload(&[1, 2, 3])?);
    let (kernel, other, mut y, mut entries) =
        (module.kernel(sparse_product)?, device.stream()?, stream.zeros(3)?, stream.zeros(1)?);

    let matrix = SparseArgument { starts: &starts, columns: &columns, values: &values };
    let product = ProductArgument {
        is_negated: true,
        matrix,
        bias: Some(&bias),
        scale: 2,
        y: &mut y,
        entries: &mut entries,
    };
    kernel.launch(&stream, (&x, product, None))?;
    assert_eq!((other.download(&y)?, other.download(&entries)?), (vec![-421, -2, -603], vec![3]));

    let mut host = [0; 3];
    let mut run = |columns: &Buffer<u32>, y: &mut Buffer<i32>| {
        let matrix = SparseArgument { starts: &starts, columns, values: &values };
        let product = ProductArgument {
            is_negated: false,
            matrix,
            bias: None,
            scale: 1,
            y,
            entries: &mut entries,
        };
        kernel.launch(&other, (&x, product, x.slice(..0)?))
    };
    run(&columns, &mut y)?;
    stream.download_into(&y, &mut host)?;
    assert_eq!(host, [1210, 1000, 1300]);

    stream.upload_into(&[0, 1, 5], &mut columns)?;
    run(&columns, &mut y)?;
    assert_says(stream.download(&y).unwrap_err(), &["the len is 2 but the index is 5"]);
    assert_eq!(stream.download(&values)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_generic_struct_of_views_goes_with_a_pipeline() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (starts, columns, values) =
        (stream.upload(&[0, 0, 1])?, stream.upload(&[0])?, stream.upload(&[Suit::Hearts])?);
    let (matrix, mut out) =
        (SparseArgument { starts: &starts, columns: &columns, values: &values }, [Suit::Clubs; 2]);
    module.kernel(first_of_rows::<Suit>)?.pipeline(&stream, (matrix, &mut out[..]))?;
    assert_eq!(out, [Suit::Clubs, Suit::Hearts]);
    Ok(())
}

/// With no spot checks, the CPU device cuts a launch into runs where it may.
#[test]
fn runs_of_elements_do_not_show() -> Result {
    let device = device_with(|options| (options.spot_checks, options.checking) = (false, false));
    let (module, stream, len) = (device.load(&test_support::MODULE)?, device.stream()?, 100_003);
    let is_cut = |kernel: &str| {
        test_support::MODULE.ptx().contains(&format!("independent_elements_in_{kernel}"))
    };
    assert_eq!(
        ["invert", "change_things", "number_own", "note_thread"].map(is_cut),
        [true, true, false, false]
    );

    let mut out = stream.zeros(len)?;
    module.kernel(number_own)?.launch(&stream, (&mut out,))?;
    assert!(stream.download(&out)?.into_iter().eq((0..len as u32).map(|i| i % 4)));
    module.kernel(note_thread)?.launch(&stream, (&mut out,))?;
    assert!(stream.download(&out)?.into_iter().eq((0..len as u32).map(|i| i / 4 % 256)));

    let (values, kernel) = (things(len), module.kernel(change_things)?);
    let (mut buffer, mut piped) = (stream.upload(&values)?, values.clone());
    kernel.launch(&stream, (&mut buffer,))?;
    kernel.apply(&stream, &mut piped, ())?;
    assert!(stream.download(&buffer)? == changed(&values) && piped == changed(&values));

    stream.fill(&mut out, 5)?;
    stream.fill(out.slice_mut(70_001..70_002)?, 0)?;
    module.kernel(invert)?.launch(&stream, (out.slice_mut(1..)?,))?;
    let Err(Error::KernelPanic(panic)) = stream.download(&out) else { panic!("no panic") };
    assert_eq!((panic.block, panic.thread), ([68, 0, 0], [92, 0, 0]));
    Ok(())
}
