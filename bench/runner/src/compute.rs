//! The rows that measure kernels, by the device's clock.

use anyhow::{Result, ensure};
use bench_kernels::probes;
use cuferry::{Buffer, Shape};

use crate::Scale;
use crate::figures::Figures;
use crate::timing::{is_shifted, on_device, random, random_floats};
use host::gaussian::{Blur, Gaussian};
use host::target::Workbench;

pub fn measure(bench: &Workbench, scale: Scale, figures: &mut Figures) -> Result<()> {
    let device = bench.device.clone();
    let probes =
        &Workbench { module: device.load(&crate::KERNELS)?, stream: device.stream()?, device };
    modify(bench, scale, figures)?;
    bounds_checks(probes, scale, figures)?;
    blur(bench, scale, figures)?;
    matmul(bench, scale, figures)?;
    reductions(bench, scale, figures)?;
    look_ups(probes, scale, figures)
}

fn modify(
    Workbench { module, stream, .. }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let values = random::<i32>(scale.large_bytes / 4, 1);
    let (mut data, mut copy) = (stream.upload(&values)?, stream.zeros(values.len())?);
    let moved = 2 * scale.large_bytes;
    figures.rate(
        "device_copy",
        moved,
        on_device(stream, scale.repeats, || stream.copy(&data, &mut copy))?,
    );
    ensure!(stream.download(&copy)? == values, "the device copy gave wrong values");

    module.symbol(&gpu::STEP)?.write(stream, &3)?;
    let (wide, textbook, mut added) =
        (module.kernel(gpu::modify_array)?, module.kernel(gpu::modify_array_textbook)?, 0);
    let time = on_device(stream, scale.repeats, || {
        wide.launch(stream, (&mut data,)).inspect(|()| added += 3)
    })?;
    figures.rate("modify_kernel", moved, time);
    let time = on_device(stream, scale.repeats, || {
        textbook.launch(stream, (&mut data,)).inspect(|()| added += 3)
    })?;
    figures.rate("modify_textbook", moved, time);
    ensure!(
        is_shifted(&stream.download(&data)?, &values, added),
        "the modify kernels gave wrong values"
    );
    Ok(())
}

fn bounds_checks(
    Workbench { module, stream, .. }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let len = scale.large_bytes / 16;
    let (host_a, host_b) = (random_floats(len, 2), random_floats(len, 3));
    let expected: Vec<_> = host_a.iter().zip(&host_b).map(|(a, b)| a + b).collect();
    let (a, b) = (stream.upload(&host_a)?, stream.upload(&host_b)?);

    let (checked, mut c) = (module.kernel(probes::add_checked)?, stream.zeros(len)?);
    figures.rate(
        "bounds_checked",
        12 * len,
        on_device(stream, scale.repeats, || checked.launch(stream, (&a, &b, &mut c)))?,
    );
    ensure!(stream.download(&c)? == expected, "add_checked gave wrong values");

    let (unchecked, mut c) = (module.kernel(probes::add_unchecked)?, stream.zeros(len)?);
    let shape = Shape::new(len.div_ceil(4 * 256) as u32, 256);
    // SAFETY: the three buffers are equally long.
    let time = on_device(stream, scale.repeats, || unsafe {
        unchecked.launch_with(stream, shape, (&a, &b, &mut c))
    })?;
    figures.rate("bounds_unchecked", 12 * len, time);
    ensure!(stream.download(&c)? == expected, "add_unchecked gave wrong values");
    Ok(())
}

fn blur(
    bench: &Workbench,
    Scale { side, repeats, .. }: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let (stream, gaussian, pixels) =
        (&bench.stream, Gaussian::new(2.0)?, random_floats(side * side, 4));
    let blur = Blur::new(bench, &gaussian)?;
    let (mut plane, mut transposed) = (stream.upload(&pixels)?, stream.zeros(pixels.len())?);

    blur.run(&mut plane, &mut transposed, side)?;
    let result = stream.download(&plane)?;
    let taps_at = |centre: usize| {
        (0..)
            .zip(&gaussian.taps)
            .map(move |(k, tap)| ((centre + k).saturating_sub(8).min(side - 1), tap))
    };
    for i in (0..pixels.len()).step_by(97) {
        let row_sum = |y: usize| {
            taps_at(i % side).map(|(x, tap)| tap * f64::from(pixels[y * side + x])).sum::<f64>()
        };
        let expected: f64 = taps_at(i / side).map(|(y, tap)| tap * row_sum(y)).sum();
        ensure!(
            (f64::from(result[i]) - expected).abs() < 1e-5,
            "blur gave {} for {expected} at pixel {i}",
            result[i]
        );
    }

    let time = on_device(stream, repeats, || blur.run(&mut plane, &mut transposed, side))?;
    figures.add("blur", pixels.len() as f64 / time / 1e9, "Gpixel/s");
    // A pixel is read once and written once, at the least.
    figures.add(
        "device_copy_pixels",
        figures.value("device_copy").unwrap_or_default() / 8.0,
        "Gpixel/s",
    );
    Ok(())
}

fn matmul(
    Workbench { module, stream, .. }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let side = scale.side / 3;
    let (host_a, host_b) = (random_floats(side * side, 7), random_floats(side * side, 8));
    let (a, b, mut c) =
        (stream.upload(&host_a)?, stream.upload(&host_b)?, stream.zeros(side * side)?);
    let kernel = module.kernel(gpu::matmul)?;
    let time = on_device(stream, scale.repeats, || {
        kernel.launch(stream, (&a, &b, side, c.matrix_mut(side)?))
    })?;
    figures.time("matmul", time);
    let expected = |i: usize| {
        let pairs = host_a[i / side * side..].iter().zip(host_b[i % side..].iter().step_by(side));
        pairs.fold(0.0, |sum, (a, &b)| a.mul_add(b, sum))
    };
    let mut sample = stream.download(&c)?.into_iter().enumerate().step_by(97);
    ensure!(sample.all(|(i, value)| value == expected(i)), "matmul gave wrong values");
    Ok(())
}

fn reductions(
    Workbench { device, module, stream }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let values = random::<u32>(scale.large_bytes / 4, 5);
    let data = stream.upload(&values)?;
    let multiprocessors = device.info().gpu.as_ref().map_or(1, |gpu| gpu.multiprocessors);

    let (sum, mut total) = (module.kernel(gpu::sum)?, stream.zeros(1)?);
    let shape = Shape::new(4 * multiprocessors, gpu::SUM_BLOCK);
    let time = on_device(stream, scale.repeats, || {
        stream.fill(&mut total, 0)?;
        sum.launch_with(stream, shape, (&data, &mut total))
    })?;
    figures.rate("sum", scale.large_bytes, time);
    ensure!(
        stream.download(&total)? == [values.iter().copied().fold(0, u32::wrapping_add)],
        "sum gave a wrong total"
    );

    let (histogram, mut counts, bytes) =
        (module.kernel(gpu::histogram)?, stream.zeros(256)?, data.slice(..)?.cast::<u8>()?);
    let shape = Shape::new(2 * multiprocessors, gpu::HISTOGRAM_BLOCK);
    let time = on_device(stream, scale.repeats, || {
        stream.fill(&mut counts, 0)?;
        histogram.launch_with(stream, shape, (bytes, &mut counts))
    })?;
    figures.rate("histogram", scale.large_bytes, time);
    let mut expected = [0; 256];
    bytemuck::cast_slice::<_, u8>(&values)
        .iter()
        .for_each(|&byte| expected[usize::from(byte)] += 1);
    ensure!(stream.download(&counts)? == expected, "histogram gave wrong counts");
    Ok(())
}

fn look_ups(
    Workbench { module, stream, .. }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let random = random_floats(probes::TABLE_LEN, 6);
    let table: [f32; probes::TABLE_LEN] = std::array::from_fn(|i| random[i]);
    module.symbol(&probes::TABLE)?.write(stream, &table)?;
    let in_global = stream.upload(&[table])?;
    let len = scale.large_bytes / 256;
    let mut row =
        |name: &str, indices: usize, launch: &dyn Fn(&mut Buffer<f32>) -> cuferry::Result<()>| {
            let mut sums = stream.zeros(len)?;
            let time = on_device(stream, scale.repeats, || launch(&mut sums))?;
            let expected = |i: usize| {
                table[i % indices..][..probes::LOOKUPS]
                    .iter()
                    .fold(0.0, |sum, entry| entry.mul_add(i as f32, sum))
            };
            let mut sample = stream.download(&sums)?.into_iter().enumerate().step_by(97);
            ensure!(sample.all(|(i, sum)| sum == expected(i)), "{name} gave wrong sums");
            figures.add(name, (len * probes::LOOKUPS) as f64 / time / 1e9, "Gread/s");
            Ok(())
        };
    let (per_warp, per_lane) =
        (module.kernel(probes::constant_per_warp)?, module.kernel(probes::constant_per_lane)?);
    row("table_constant_per_warp", 1, &|sums| per_warp.launch(stream, (sums,)))?;
    row("table_constant_per_lane", 32, &|sums| per_lane.launch(stream, (sums,)))?;
    let (per_warp, per_lane) =
        (module.kernel(probes::global_per_warp)?, module.kernel(probes::global_per_lane)?);
    row("table_global_per_warp", 1, &|sums| per_warp.launch(stream, (&in_global, sums)))?;
    row("table_global_per_lane", 32, &|sums| per_lane.launch(stream, (&in_global, sums)))
}
