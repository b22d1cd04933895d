//! Arrays whose indices need more than 32 bits.

use cuferry_algorithms::{self as algorithms, Keep};

use crate::common::*;

#[test]
#[ignore = "needs 5 GiB free on the device"]
fn indices_go_past_two_to_the_32() -> Result {
    const EDGE: usize = 1 << 32;
    let (_, module, stream) = with_test_kernels();
    let mut data = stream.zeros(EDGE + 1000)?;
    module.kernel(test_kernels::launches::high_bits_of_index)?.launch(&stream, (&mut data,))?;
    for range in [0..50, EDGE - 50..EDGE + 1000] {
        let expected = Vec::from_iter(range.clone().map(|i| (i / EDGE * 100 + i % 100) as u8));
        assert_eq!(stream.download(data.slice(range)?)?, expected);
    }
    Ok(())
}

/// Bytes keep it to 9 GiB.
#[test]
#[ignore = "needs a GPU with 10 GiB free"]
fn arrays_of_more_than_four_billion_elements_are_right() -> Result {
    const MARK: usize = (1 << 32) + 12_345;
    const LEN: usize = MARK + 100_001;
    let stream = test_support::gpu().stream()?;
    let (mut input, mut output) = (stream.zeros::<u8>(LEN)?, stream.zeros(LEN)?);
    stream.fill(&mut input, 3)?;
    stream.upload_into(&[9, 1], input.slice_mut(MARK..MARK + 2)?)?;
    let sum_before = |end: usize| {
        (3 * end + 6 * usize::from(end > MARK) - 2 * usize::from(end > MARK + 1)) as u8
    };

    assert_eq!(algorithms::sum(&stream, &input)?, sum_before(LEN));
    assert_eq!(algorithms::index_of_max(&stream, &input)?, Some(MARK));
    assert_eq!(algorithms::index_of_min(&stream, &input)?, Some(MARK + 1));

    algorithms::exclusive_sum(&stream, &input, &mut output)?;
    for start in [0, 1 << 31, (1 << 32) - 50_000, LEN - 100_000] {
        let (range, sums) =
            (start..start + 100_000, stream.download(output.slice(start..start + 100_000)?)?);
        assert!(range.map(sum_before).eq(sums), "from {start}");
    }

    assert_eq!(algorithms::select(&stream, &input, Keep::inside(2..), &mut output)?, LEN - 1);
    assert_eq!(stream.download(output.slice(MARK - 1..MARK + 2)?)?, [3, 9, 3]);

    drop(output);
    algorithms::sort(&stream, &mut input)?;
    assert_eq!(stream.download(input.slice(..2)?)?, [1, 3]);
    assert_eq!(stream.download(input.slice(LEN - 2..)?)?, [3, 9]);
    Ok(())
}
