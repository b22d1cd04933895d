//! Constant, global and pointer symbols.

use std::thread;

use cuferry::Error;
use gpu::Settings;
use test_kernels::symbols::*;
use test_support::assert_says;

use crate::common::*;

#[test]
fn a_constant_table_reaches_a_kernel_and_comes_back_bit_for_bit() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let bits = random::<[u32; 1024]>(1, 1)[0];
    let (table, mut seen) = (module.symbol(&gpu::TABLE)?, stream.zeros(1024)?);
    table.write(&stream, &bits.map(f32::from_bits))?;
    module.kernel(gpu::read_table)?.launch(&stream, (&mut seen,))?;
    assert_eq!(stream.download(seen.slice(..)?.cast::<u32>()?)?, bits);
    assert_eq!(table.read(&stream)?.map(f32::to_bits), bits);
    Ok(())
}

#[test]
fn a_constant_read_at_a_fixed_index_sees_each_write() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, mut seen) = (module.kernel(read_fixed_index)?, stream.zeros(3)?);
    for i in 0..3 {
        module.symbol(&NEVER_WRITTEN)?.write(&stream, &[0, 0, 0, i as u32 + 1])?;
        kernel.launch(&stream, (seen.slice_mut(i..=i)?,))?;
    }
    assert_eq!(stream.download(&seen)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn symbols_that_are_never_written_or_never_read_hold_their_initializers() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut seen = stream.zeros(1)?;
    module.kernel(read_fixed_index)?.launch(&stream, (&mut seen,))?;
    assert_eq!(stream.download(&seen)?, [4]);
    assert_eq!(module.symbol(&NEVER_WRITTEN)?.read(&stream)?, [1, 2, 3, 4]);
    assert_eq!(module.symbol(&NEVER_READ)?.read(&stream)?, [7, 8, 9]);
    Ok(())
}

#[test]
fn an_array_symbol_is_written_and_read_by_range() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let weights = module.symbol(&gpu::WEIGHTS)?;
    weights.write(&stream, &[1.0; 10])?;
    stream.upload_into(&[2.0, 3.0], weights.slice(3..5)?)?;
    stream.fill(weights.slice(8..)?, 9.0)?;
    assert_eq!(weights.read(&stream)?, [1.0, 1.0, 1.0, 2.0, 3.0, 1.0, 1.0, 1.0, 9.0, 9.0]);
    assert_eq!(stream.download(weights.slice(4..6)?)?, [3.0, 1.0]);
    assert_says(weights.slice(5..11).unwrap_err(), &["5..11", "`WEIGHTS`", "10"]);
    Ok(())
}

#[test]
fn ten_floats_into_a_scalar_are_refused_and_change_nothing() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let scalar = module.symbol(&gpu::STEP_F32)?;
    assert_says(
        stream.upload_into(&[2.0; 10], scalar).unwrap_err(),
        &["10 f32", "`STEP_F32` of 1"],
    );
    assert_eq!(scalar.read(&stream)?, 1.0);
    Ok(())
}

#[test]
fn one_call_copies_between_constants_globals_buffers_and_modules() -> Result {
    let (device, module, stream) = with_gpu_kernels();
    let other = device.load(&test_support::MODULE)?;
    let values = random_floats(1024, 1);
    let (table, copy, global) = (
        module.symbol(&gpu::TABLE)?,
        module.symbol(&gpu::TABLE_COPY)?,
        other.symbol(&GLOBAL_TABLE)?,
    );
    let mut end = stream.zeros(1000)?;

    stream.copy(&stream.upload(&values)?, table.slice(..)?)?;
    stream.copy(table, copy)?;
    stream.copy(copy, global)?;
    stream.copy(global.slice(..1000)?, other.symbol(&LARGE)?.slice(7..1007)?.cast()?)?;
    stream.copy(other.symbol(&LARGE)?.slice(7..1007)?.cast()?, table.slice(24..)?)?;
    stream.copy(table.slice(24..)?, &mut end)?;
    assert_eq!(stream.download(&end)?, values[..1000]);
    assert!(matches!(
        stream.copy(table.slice(..10)?, table.slice(9..19)?),
        Err(Error::Overlap { .. })
    ));
    Ok(())
}

#[test]
fn a_struct_symbol_is_copied_whole() -> Result {
    let (_, module, stream) = with_gpu_kernels();
    let (from, to) = (module.symbol(&gpu::SETTINGS)?, module.symbol(&gpu::SAVED_SETTINGS)?);
    from.write(&stream, &Settings { rounds: -7, gain: 0.25 })?;
    stream.copy(from, to)?;
    assert_eq!(to.read(&stream)?, Settings { rounds: -7, gain: 0.25 });
    Ok(())
}

#[test]
fn a_struct_symbol_keeps_its_alignment() -> Result {
    let (_, module, stream) = with_test_kernels();
    let wide = Wide { tag: 9, values: [1.0, 2.0, 3.0] };
    let (mut seen, mut misalignment) = (stream.zeros(1)?, stream.upload(&[1])?);
    module.symbol(&WIDE)?.write(&stream, &wide)?;
    module.kernel(read_wide)?.launch(&stream, (&mut seen, &mut misalignment))?;
    assert_eq!((stream.download(&seen)?, stream.download(&misalignment)?), (vec![wide], vec![0]));
    Ok(())
}

#[test]
fn a_large_global_moves_both_ways() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (large, values) = (module.symbol(&LARGE)?.slice(..)?, random::<u32>(100_000, 1));
    stream.upload_into(&values, large)?;
    assert!(stream.download(large)? == values);
    Ok(())
}

#[test]
fn the_host_reads_and_resets_what_kernels_on_two_streams_have_counted() -> Result {
    let (device, module, first) = with_test_kernels();
    let (second, third) = (device.stream()?, device.stream()?);
    let (kernel, bins, values) = (
        module.kernel(count_residues)?,
        module.symbol(&BINS)?,
        first.upload(&Vec::from_iter(0..40_001))?,
    );
    for _ in 0..3 {
        kernel.launch(&first, (&values,))?;
        kernel.launch(&second, (&values,))?;
        assert_eq!(bins.read(&third)?, [20_002, 20_000, 20_000, 20_000]);
        bins.write(&third, &[0; 4])?;
    }
    Ok(())
}

#[test]
fn a_pointer_symbol_is_empty_until_bound_and_gives_its_buffer_back() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    let (len_kernel, mut len) = (module.kernel(bound_len)?, stream.zeros(1)?);
    let mut len_in_kernel =
        || len_kernel.launch(&stream, (&mut len,)).and_then(|()| stream.download(&len)).unwrap()[0];
    assert_eq!((len_in_kernel(), module.bound(&DATA)?.len()), (0, 0));

    assert!(module.bind(&stream, &DATA, stream.upload(&[1, 2, 3])?)?.is_none());
    stream.upload_into(&[20], module.bound(&DATA)?.slice(1..2)?)?;
    assert_eq!(len_in_kernel(), 3);

    let first = module.bind(&stream, &DATA, stream.upload(&[4, 5])?)?.unwrap();
    assert_eq!((len_in_kernel(), stream.download(&first)?), (2, vec![1, 20, 3]));

    let second = module.unbind(&stream, &DATA)?.unwrap();
    assert_eq!((len_in_kernel(), stream.download(&second)?), (0, vec![4, 5]));
    Ok(())
}

#[test]
fn a_bound_buffer_lives_as_long_as_any_kernel_of_its_module() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    module.bind(&stream, &DATA, stream.upload(&[7; 100])?)?;
    let kernel = module.kernel(read_bound)?;
    drop(module);
    let mut out = stream.upload(&[1; 100])?;
    kernel.launch(&stream, (&mut out,))?;
    assert_eq!(stream.download(&out)?, [7; 100]);
    Ok(())
}

#[test]
fn one_call_copies_between_the_buffers_behind_two_pointers() -> Result {
    let (_, mut module, stream) = with_gpu_kernels();
    module.bind(&stream, &gpu::SAMPLES, stream.upload(&[1.0, 2.0])?)?;
    module.bind(&stream, &gpu::SAVED_SAMPLES, stream.zeros(2)?)?;
    stream.copy(module.bound(&gpu::SAMPLES)?, module.bound(&gpu::SAVED_SAMPLES)?)?;
    assert_eq!(stream.download(module.bound(&gpu::SAVED_SAMPLES)?)?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn a_refused_bind_gives_the_buffer_back() -> Result {
    let (_, mut module, stream) = with_test_kernels();
    let elsewhere = test_support::device().stream()?;
    let refused = module.bind(&stream, &DATA, elsewhere.upload(&[1, 2])?).unwrap_err();
    assert!(matches!(refused.error, Error::WrongDevice { .. }));
    assert_eq!(elsewhere.download(&refused.buffer)?, [1, 2]);
    Ok(())
}

#[test]
fn an_item_of_another_module_is_refused_even_if_this_one_has_a_namesake() {
    let (_, module, _) = with_gpu_kernels();
    assert_says(
        module.symbol(&NEVER_READ).unwrap_err(),
        &["module `gpu`", "symbol `test_kernels::symbols::NEVER_READ`"],
    );
    assert_says(
        module.symbol(&STEP).unwrap_err(),
        &["module `gpu`", "test_kernels::symbols::STEP"],
    );
    assert_says(
        module.kernel(read_bound).unwrap_err(),
        &["module `gpu`", "kernel `test_kernels::symbols::read_bound`"],
    );
}

#[test]
fn a_module_loaded_twice_has_separate_symbols() -> Result {
    let (device, first, stream) = with_gpu_kernels();
    let second = load_gpu_module(&device);
    first.symbol(&gpu::STEP)?.write(&stream, &100)?;
    let mut data = stream.zeros(1)?;
    first.kernel(gpu::modify_array)?.launch(&stream, (&mut data,))?;
    second.kernel(gpu::modify_array)?.launch(&stream, (&mut data,))?;
    assert_eq!(stream.download(&data)?, [101]);
    Ok(())
}

#[test]
fn threads_that_each_load_the_module_see_their_own_constant() {
    let device = test_support::device();
    let add_own_step = |step: i32| -> Result {
        let (module, stream) = (load_gpu_module(&device), device.stream()?);
        let (kernel, mut data) = (module.kernel(gpu::modify_array)?, stream.zeros(8)?);
        for _ in 0..200 {
            module.symbol(&gpu::STEP)?.write(&stream, &step)?;
            kernel.launch(&stream, (&mut data,))?;
        }
        assert_eq!(stream.download(&data)?, [200 * step; 8]);
        Ok(())
    };
    thread::scope(|scope| {
        (1..5).for_each(|step| _ = scope.spawn(move || add_own_step(step).unwrap()))
    });
}

#[test]
fn ptx_whose_types_have_changed_is_refused_at_load() {
    // An `i32` and an `f32` have one layout. So this changes only the part that spells the types out.
    let ptx = kernels::MODULE.ptx();
    let words = |name: &str| {
        let line =
            ptx.lines().find(|line| line.contains(&format!("__cuferry_type_{name}["))).unwrap();
        Vec::from_iter(line.split_once('{').unwrap().1.trim_end_matches("};").split(", "))
    };
    for (item, twin) in [("STEP", "STEP_F32"), ("modify_array", "modify_f32")] {
        let (old, other) = (words(item), words(twin));
        assert_ne!(old[16..], other[16..]);
        let stale = ptx.replace(&old.join(", "), &[&old[..16], &other[16..]].concat().join(", "));
        // SAFETY: the code is that of gpu/.
        let error =
            unsafe { test_support::device().load_with_ptx(&kernels::MODULE, &stale) }.unwrap_err();
        assert_says(error, &[&format!("`{item}`"), "types have changed"]);
    }
}
