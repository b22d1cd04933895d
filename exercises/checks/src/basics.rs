//! The exercises in which each thread works alone.

use anyhow::{Result, ensure};
use cuferry::Shape;
use exercise_kernels as ex;

use crate::budget::Count::{DownloadedBytes, Writes};
use crate::expected::{Expected, list};
use crate::lab::Lab;
use crate::values::{jumbled, signed};

pub fn map(lab: &mut Lab) -> Result<()> {
    let values = signed(1000, 50);
    let mut data = lab.stream.upload(&values)?;
    lab.observe(|module, stream| module.kernel(ex::map::add_ten)?.launch(stream, (&mut data,)))?;
    let expected = Expected::new("data", values.iter().map(|x| x + 10));
    lab.compare(&data, expected.beside("before", &values))?;
    lab.shares_the_work()
}

pub fn zip(lab: &mut Lab) -> Result<()> {
    let (prices, counts) = (jumbled(1000, 20), jumbled(1000, 7));
    let (one, other) = (lab.stream.upload(&prices)?, lab.stream.upload(&counts)?);
    let mut totals = lab.stream.zeros(1000)?;
    lab.observe(|module, stream| {
        module.kernel(ex::zip::line_totals)?.launch(stream, (&one, &other, &mut totals))
    })?;
    let expected = Expected::new("totals", (0..1000).map(|i| prices[i] * counts[i]));
    lab.compare(&totals, expected.beside("prices", &prices).beside("counts", &counts))?;
    lab.uses(&["prices", "counts"])
}

pub fn thread_index(lab: &mut Lab) -> Result<()> {
    let (shape, mut out) = (Shape::new(1, 16), lab.stream.zeros(16)?);
    lab.observe(|module, stream| {
        module.kernel(ex::thread_index::squares)?.launch_with(stream, shape, (&mut out,))
    })?;
    lab.compare(&out, Expected::new("out", (0..16).map(|t| t * t)))?;
    lab.shares_the_work()
}

pub fn guard(lab: &mut Lab) -> Result<()> {
    // The second length is for a guard that has the 20 written into it.
    for values in [jumbled(20, 100), jumbled(27, 100)] {
        let (input, mut out) = (lab.stream.upload(&values)?, lab.stream.zeros(values.len())?);
        lab.observe(|module, stream| {
            module.kernel(ex::guard::halve)?.launch(stream, (&input, &mut out))
        })?;
        let expected = Expected::new("out", values.iter().map(|x| x / 2));
        lab.compare(&out, expected.beside("input", &values))?;
        lab.shares_the_work()?;
        let help = "the spare threads should do nothing, and not repeat another thread's work";
        lab.at_most(Writes("out"), values.len(), help)?;
    }
    Ok(())
}

pub fn block_index(lab: &mut Lab) -> Result<()> {
    for (rows, seats, width) in [(3, 3, 4), (4, 8, 11)] {
        let (shape, len) = (Shape::new(rows, seats), rows * width);
        let mut plan = lab.stream.zeros(len)?;
        lab.observe(|module, stream| {
            let kernel = module.kernel(ex::block_index::number_seats)?;
            kernel.launch_with(stream, shape, (width as u32, &mut plan))
        })?;
        let number = |i| if i % width < seats { i / width * seats + i % width + 1 } else { 0 };
        let without_gaps =
            (1..=len).map(|number| if number <= rows * seats { number as u32 } else { 0 });
        let help = "a thread's number in the whole grid leaves no gap between the rows: work out \
                    where the row begins from the index of the block";
        let expected = Expected::new("plan", (0..len).map(|i| number(i) as u32))
            .in_rows_of(width)
            .given("blocks x threads", |_| format!("{rows} x {seats}"))
            .given("width", |_| width.to_string());
        lab.compare(&plan, expected.mistaken_for(without_gaps, help))?;
        lab.shares_the_work()?;
    }
    Ok(())
}

pub fn grid_size(lab: &mut Lab) -> Result<()> {
    use ex::grid_size::{BLOCK, host, mark_all};
    for len in [130, 128, 1] {
        let (shape, mut out) = (host::shape_for(len), lab.stream.zeros(len)?);
        lab.observe(|module, stream| {
            module.kernel(mark_all)?.launch_with(stream, shape, (&mut out,))
        })?;
        lab.compare(&out, Expected::new("out", vec![1; len]).given("len", |_| len.to_string()))?;
        let blocks = len.div_ceil(BLOCK);
        ensure!(
            shape == Shape::new(blocks, BLOCK),
            "the values are right, but {len} elements take just {blocks} block(s) of {BLOCK}, not {shape:?}\n  \
             help: round up only when some elements are left over"
        );
    }
    Ok(())
}

pub fn two_dimensions(lab: &mut Lab) -> Result<()> {
    let (shape, pixels) = (Shape::new((3, 2), (4, 4)), Vec::from_iter(0..60));
    let (image, mut out) = (lab.stream.upload(&pixels)?, lab.stream.zeros(60)?);
    lab.observe(|module, stream| {
        let kernel = module.kernel(ex::two_dimensions::upside_down)?;
        kernel.launch_with(stream, shape, (10, 6, &image, &mut out))
    })?;
    let expected = Expected::new("out", pixels.chunks(10).rev().flatten().copied());
    lab.compare(&out, expected.in_rows_of(10).beside("image", &pixels))?;
    lab.shares_the_work()?;
    lab.require(|evidence| {
        let writer = |i| Some((i, evidence.costs.first()?.last_writer("out", i)?));
        for (i, site) in (0..pixels.len()).filter_map(writer) {
            let column = (4 * site.block[0] + site.thread[0]) as usize;
            ensure!(
                column == i % 10,
                "the values are right, but a pixel of column {} is written by a thread whose `x` is {column}\n  \
                 help: let each thread take the pixel at its own `x` and `y`, so that it need not divide",
                i % 10
            );
        }
        Ok(())
    })
}

pub fn constant_table(lab: &mut Lab) -> Result<()> {
    use ex::constant_table::{THRESHOLDS, grade};
    let (values, tables) = (jumbled(1000, 100), [[20, 40, 60, 80], [5, 50, 51, 99]]);
    let grades = |table: [u32; 4]| {
        values.iter().map(move |score| table.partition_point(|threshold| threshold <= score) as u32)
    };
    for thresholds in tables {
        let mut scores = lab.stream.upload(&values)?;
        lab.module.symbol(&THRESHOLDS)?.write(&lab.stream, &thresholds)?;
        lab.observe(|module, stream| module.kernel(grade)?.launch(stream, (&mut scores,)))?;
        let help = "the host has written new ones, and the kernel still uses the first thresholds: \
                    read them from `THRESHOLDS`";
        let expected = Expected::new("scores", grades(thresholds))
            .given("THRESHOLDS", |_| list(thresholds))
            .beside("score", &values);
        lab.compare(&scores, expected.mistaken_for(grades(tables[0]), help))?;
    }
    Ok(())
}

pub fn symbol_copy(lab: &mut Lab) -> Result<()> {
    use ex::symbol_copy::{LIMITS, PREVIOUS, host};
    for new in [[1, 2, 3, 4], [5, 6, 7, 8]] {
        let old = lab.module.symbol(&LIMITS)?.read(&lab.stream)?;
        lab.observe(|module, stream| host::replace_limits(module, stream, &new))?;
        let expected = |name, values| {
            Expected::new(name, values).beside("old limits", &old).beside("new", &new)
        };
        expected("PREVIOUS", old).compare(&lab.module.symbol(&PREVIOUS)?.read(&lab.stream)?)?;
        expected("LIMITS", new).compare(&lab.module.symbol(&LIMITS)?.read(&lab.stream)?)?;
        lab.stays_on_the_device()?;
    }
    Ok(())
}

pub fn sized_download(lab: &mut Lab) -> Result<()> {
    let readings = signed(100, 50);
    let log = lab.stream.upload(&readings)?;
    for len in [5, 100] {
        let (mut latest, start) = (vec![0; len], 100 - len);
        lab.observe(|_, stream| ex::sized_download::host::fetch_latest(stream, &log, &mut latest))?;
        let expected = Expected::new("latest", readings[start..].iter().copied());
        expected.given("from", |i| format!("log[{}]", start + i)).compare(&latest)?;
        let help = "a transfer takes time for each byte, so take a slice of the buffer first, and \
                    download only that";
        lab.at_most(DownloadedBytes, size_of_val(&latest[..]), help)?;
    }
    Ok(())
}

pub fn two_streams(lab: &mut Lab) -> Result<()> {
    let (one, other, right) = (jumbled(1000, 10), jumbled(1000, 7), lab.device.stream()?);
    let (mut a, mut b) = (lab.stream.upload(&one)?, right.upload(&other)?);
    lab.observe(|module, left| {
        ex::two_streams::host::sum_of_squares(module, [left, &right], &mut a, &mut b)
    })?;
    let expected = Expected::new("a", (0..1000).map(|i| one[i].pow(2) + other[i].pow(2)));
    expected.beside("a", &one).beside("b", &other).compare(&lab.stream.download(&a)?)?;
    lab.require(|evidence| evidence.overlaps("square"))?;
    lab.stays_on_the_device()
}

pub fn read_a_panic(lab: &mut Lab) -> Result<()> {
    let values = Vec::from_iter(jumbled(100, 30).into_iter().map(|x| x as i32 + 1));
    let (readings, mut changes) = (lab.stream.upload(&values)?, lab.stream.zeros(100)?);
    lab.observe(|module, stream| {
        module.kernel(ex::read_a_panic::daily_changes)?.launch(stream, (&readings, &mut changes))
    })?;
    let after = |first| [first].into_iter().chain(values.windows(2).map(|pair| pair[1] - pair[0]));
    let help = "the panic is gone, but there is no reading before day 0, not even a zero";
    let expected = Expected::new("changes", after(0)).beside("readings", &values);
    lab.compare(&changes, expected.mistaken_for(after(values[0]), help))
}
