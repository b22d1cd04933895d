//! Atomic updates of every width.

use cuferry::Shape;
use test_kernels::atomics::*;

use crate::common::*;

macro_rules! narrow_test {
    ($test:ident, $kernel:ident, $type:ty) => {
        #[test]
        fn $test() -> Result {
            let (_, module, stream) = with_test_kernels();
            let values = random::<$type>(1001, 1);
            let mut cells =
                stream.upload(&[0, 0, <$type>::MAX, <$type>::MIN, !0, 0, 0, 0, 0, 0, 77])?;
            module.kernel($kernel)?.launch(&stream, (&stream.upload(&values)?, &mut cells))?;

            let all = |combine: fn($type, $type) -> $type| {
                values.iter().copied().reduce(combine).unwrap()
            };
            let (sum, cells) = (all(<$type>::wrapping_add), stream.download(&cells)?);
            let [least, most, parity] = [all(<$type>::min), all(<$type>::max), all(|a, b| a ^ b)];
            assert_eq!(
                cells[..8],
                [sum, sum.wrapping_neg(), least, most, 0x15, 0x15, parity, 1001_u32 as $type]
            );
            assert_eq!([cells[8].wrapping_add(cells[9]), cells[10]], [sum, 77]);
            Ok(())
        }
    };
}

narrow_test!(no_update_of_a_byte_is_lost_or_changes_its_neighbours, update_bytes, i8);
narrow_test!(no_update_of_16_bits_is_lost_or_changes_its_neighbours, update_halves, u16);

#[test]
fn bytes_in_shared_memory_are_updated_atomically() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut out = stream.zeros(1)?;
    module.kernel(count_in_shared_bytes)?.launch(&stream, (&mut out,))?;
    assert_eq!(stream.download(&out)?, [[43, 43, 42, 0]]);
    Ok(())
}

#[test]
fn floats_wide_integers_and_globals_can_be_subtracted_from() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (mut floats, mut wide) = (stream.upload(&[1.0])?, stream.upload(&[5])?);
    module.kernel(subtract)?.launch_with(&stream, Shape::new(1, 100), (&mut floats, &mut wide))?;
    assert_eq!(stream.download(&floats)?, [-49.0]);
    assert_eq!(stream.download(&wide)?, [5_u64.wrapping_sub(100 << 32)]);
    assert_eq!(module.symbol(&COUNTDOWN)?.read(&stream)?, -300);
    Ok(())
}

#[test]
fn adding_to_a_float_keeps_subnormals_and_the_signs_of_zeros() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (least, normal) = (f32::from_bits(1), f32::MIN_POSITIVE);
    let sizes = [0.0, least, normal - least, normal, 1.5 * normal, 2e-31, 3.944_304_6e-31, 1.0];
    let numbers = Vec::from_iter(sizes.into_iter().flat_map(|x| [x, -x]));
    let pairs = numbers.iter().flat_map(|&start| numbers.iter().map(move |&value| (start, value)));
    let (starts, values): (Vec<_>, Vec<_>) = pairs.unzip();
    for threads in [1, 64] {
        let mut cells = stream.upload(&starts)?;
        let arguments = (&stream.upload(&values)?, &mut cells);
        module.kernel(add_to_each)?.launch_with(
            &stream,
            Shape::new(starts.len(), threads),
            arguments,
        )?;
        for ((got, start), value) in stream.download(&cells)?.into_iter().zip(&starts).zip(&values)
        {
            let sum = (0..threads).fold(*start, |sum, _| sum + value);
            assert_eq!(got.to_bits(), sum.to_bits(), "{start:e} + {threads} x {value:e}");
        }
    }
    Ok(())
}
