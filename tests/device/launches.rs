//! Arguments, shapes, and how views are divided among threads.

use cuferry::{Dimensions, Error, Shape, SharedLen};
use test_kernels::launches::*;
use test_kernels::symbols::Wide;
use test_kernels::threads::{reverse, reverse_through_dynamic};
use test_support::assert_says;

use crate::common::*;

type Size = (u32, u32, u32);

const SHAPES: [(Size, Size); 5] = [
    ((1, 1, 1), (1, 1, 1)),
    ((3, 1, 1), (7, 1, 1)),
    ((2, 3, 2), (4, 3, 2)),
    ((1, 1, 5), (1, 1, 33)),
    ((40, 1, 1), (1024, 1, 1)),
];

#[test]
fn values_arrive_bit_for_bit() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (mixed, wide, huge) =
        (random::<Mixed>(1, 1)[0], random::<Wide>(1, 2)[0], random::<u128>(1, 3)[0]);
    let mut out = stream.zeros(1)?;
    module.kernel(echo)?.launch_with(
        &stream,
        Shape::new(1, 1),
        (200, mixed, (), wide, huge, &mut out),
    )?;
    let expected = [
        &[200],
        &bytemuck::cast::<_, [u64; 3]>(mixed)[..],
        &bytemuck::cast::<_, [u64; 4]>(wide),
        &bytemuck::cast::<_, [u64; 2]>(huge),
    ];
    assert_eq!(stream.download(&out)?[0][..], expected.concat());
    Ok(())
}

#[test]
fn each_element_is_visited_once_whatever_the_grid_and_whoever_zips() -> Result {
    let (_, module, stream) = with_test_kernels();
    let kernel = module.kernel(zip_or_not)?;
    for (offset, (grid, block)) in SHAPES.into_iter().enumerate() {
        let (mut narrow, mut wide) = (stream.zeros(1001 + offset)?, stream.zeros(1001)?);
        kernel.launch_with(
            &stream,
            Shape::new(grid, block),
            (narrow.slice_mut(offset..)?, &mut wide),
        )?;
        assert_eq!(stream.download(&narrow)?, [vec![0; offset], vec![1; 1001]].concat());
        assert_eq!(stream.download(&wide)?, [1; 1001]);
    }
    Ok(())
}

#[test]
fn a_launch_has_the_threads_that_its_shape_says() -> Result {
    let (_, module, stream) = with_test_kernels();
    for (grid, block) in SHAPES {
        let mut counter = stream.zeros(1)?;
        module.kernel(count_threads)?.launch_with(
            &stream,
            Shape::new(grid, block),
            (&mut counter,),
        )?;
        assert_eq!(
            stream.download(&counter)?,
            [grid.0 * grid.1 * grid.2 * block.0 * block.1 * block.2]
        );
    }
    Ok(())
}

#[test]
fn a_shape_past_a_limit_is_refused_with_the_limit() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, mut data) = (module.kernel(no_parameters)?, stream.zeros(64)?);
    let refusal = |shape| kernel.launch_with(&stream, shape, ()).unwrap_err();
    assert_says(refusal(Shape::new(1, 2048)), &["`no_parameters`", "2048", "1024"]);
    assert_says(refusal(Shape::new(1, (33, 32))), &["1056", "1024"]);
    assert_says(refusal(Shape::new(1, (1, 1, 65))), &["65", "64"]);
    assert_says(refusal(Shape::new((1, 65_536), 1)), &["65536", "65535"]);
    assert_says(
        refusal(Shape::new((1 << 30, 65_535, 65_535), 1024)),
        &["threads are over the limit"],
    );
    assert_says(refusal(Shape::new((1_usize << 32) + 1, 1)), &["grid", "at least 4294967295"]);
    assert_says(refusal(Shape::new(1, -1)), &["block", "negative", "1024"]);
    assert_says(kernel.launch(&stream, ()).unwrap_err(), &["launch_with"]);

    let error =
        module.kernel(reverse)?.launch_with(&stream, Shape::new(2, 32), (&mut data,)).unwrap_err();
    assert_says(error, &["requires blocks of [64, 1, 1], not [32, 1, 1]"]);
    for len in [1 << 20, usize::MAX] {
        let outcome =
            module.kernel(reverse_through_dynamic)?.launch(&stream, (SharedLen(len), &mut data));
        assert!(matches!(outcome, Err(Error::InvalidLaunch { .. })), "{outcome:?}");
    }
    kernel.launch_with(&stream, Shape::new(1, 1024), ())?;
    stream.synchronize()
}

#[test]
fn a_shape_takes_lengths_literals_and_types_of_ones_own() {
    struct Square(u32);
    impl Dimensions for Square {
        fn xyz(self) -> [u32; 3] {
            [self.0, self.0, 1]
        }
    }
    let (len, width) = ([0_u8; 1024].len(), 64_u32);
    assert_eq!(Shape::new(len / 256, 256), Shape::new(4_u32, (256, 1, 1)));
    assert_eq!(Shape::new([len / 256, 4], (width / 16, 4)), Shape::new(Square(4), Square(4)));
    assert_eq!(((len, width, 2).xyz(), [width, 2].xyz()), ([1024, 64, 2], [64, 2, 1]));
}

#[test]
fn tiles_cover_a_matrix_that_is_taller_than_the_hardwares_grid() -> Result {
    let (_, module, stream) = with_test_kernels();
    let kernel = module.kernel(number_by_block_index)?;
    for (rows, width) in [(8 * 65_535 + 1, 17), (2_000_000, 3)] {
        let mut data = stream.zeros(rows * width)?;
        kernel.launch(&stream, (data.matrix_mut(width)?,))?;
        assert!(stream.download(&data)?.into_iter().eq(0..data.len() as u32), "{rows} rows");
    }
    Ok(())
}

#[test]
fn every_part_of_a_tall_grid_sees_the_indices_of_the_whole() -> Result {
    let (_, module, stream) = load_test_kernels(deferring());
    let (kernel, rows) = (module.kernel(one_row_a_block)?, 2 * 65_535 + 7);
    let (mut data, mut flat) = (stream.zeros(rows as usize)?, stream.zeros(1000)?);
    kernel.launch(&stream, (u32::MAX, data.matrix_mut(1)?, &mut flat))?;
    assert!(stream.download(&data)?.into_iter().eq((0..rows).map(|row| [row, rows])));
    assert!(stream.download(&flat)?.into_iter().eq(0..1000));

    kernel.launch(&stream, (70_000, data.matrix_mut(1)?, &mut flat))?;
    assert_eq!(panic_of(stream.download(&data)).block, [0, 70_000, 0]);
    Ok(())
}

#[test]
fn overflow_wraps_and_debug_assertions_are_off_on_every_device() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut data = stream.upload(&[100])?;
    module.kernel(overflow)?.launch(&stream, (&mut data,))?;
    assert_eq!(stream.download(&data)?, [44]);
    Ok(())
}
