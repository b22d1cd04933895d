//! The exercises about rounding, overflow and gradients. Their answers are worked out in `f64`.

use anyhow::{Result, anyhow};
use exercise_kernels as ex;

use crate::budget::Count::{
    Atomics, DownloadedBytes, Launches, ReadsOfOneThread, Sectors, ThreadsWithAtomics,
};
use crate::expected::{Expected, list};
use crate::lab::Lab;
use crate::values::eighths;

pub fn float_sum(lab: &mut Lab) -> Result<()> {
    // No float is exactly 0.1, and adding it to a large total rounds the same way many times in a row.
    let tenths = vec![0.1_f32; 50_000];
    let values = lab.stream.upload(&tenths)?;
    let sum = lab.observe(|module, stream| ex::float_sum::host::sum(module, stream, &values))?;
    let exact: f64 = tenths.iter().copied().map(f64::from).sum();
    Expected::new("sum", [exact as f32])
        .within(1e-5)
        .given("values", |_| list(&tenths))
        .compare(&[sum])?;
    let help = "on a GPU, atomic additions come in any order, so the last digits would change from run \
                to run: let each block write its own sum, and add those up in a second launch";
    lab.at_most(Atomics, 0, help)?;
    lab.at_most(DownloadedBytes, size_of::<f32>(), "add up the blocks' sums on the device too")?;
    lab.at_most(
        ReadsOfOneThread("values"),
        32,
        "share out the values among the threads of several blocks, and add up their sums in a second launch",
    )
}

/// The softmax of each row of `scores`.
fn softmax(scores: &[f32], width: usize) -> Expected<'_, f32> {
    let largest = |row: &[f32]| row.iter().copied().fold(f32::MIN, f32::max);
    let probabilities = scores.chunks(width).flat_map(|row| {
        let weights =
            Vec::from_iter(row.iter().map(|&score| f64::from(score - largest(row)).exp()));
        let sum: f64 = weights.iter().sum();
        weights.into_iter().map(move |weight| (weight / sum) as f32)
    });
    Expected::new("out", probabilities)
        .within(1e-5)
        .in_rows_of(width)
        .beside("score", scores)
        .given("row's largest", move |i| {
            format!("{:?}", largest(&scores[i - i % width..][..width]))
        })
}

pub fn stable_softmax(lab: &mut Lab) -> Result<()> {
    const WIDTH: usize = 40;
    let mut values = eighths(4 * WIDTH, 4);
    // No one number suits both of these rows, and the last row's largest score is far from all its others.
    values[WIDTH..2 * WIDTH].iter_mut().for_each(|score| *score += 1000.0);
    values[2 * WIDTH..3 * WIDTH].iter_mut().for_each(|score| *score -= 1000.0);
    values[3 * WIDTH + 5] = 5000.0;
    let (scores, mut out) = (lab.stream.upload(&values)?, lab.stream.zeros(values.len())?);
    let arguments = (scores.matrix(WIDTH)?, out.matrix_mut(WIDTH)?);
    lab.observe(|module, stream| {
        module.kernel(ex::stable_softmax::stable_softmax)?.launch(stream, arguments)
    })?;
    let has_nan = lab.stream.download(&out)?.iter().any(|x| x.is_nan());
    let help = "\n  help: NaN is infinity over infinity, or zero over zero, so an `exp` has overflowed, \
                or all those of a row have vanished";
    lab.compare(&out, softmax(&values, WIDTH))
        .map_err(|table| anyhow!("{table}{}", if has_nan { help } else { "" }))
}

pub fn fused_softmax(lab: &mut Lab) -> Result<()> {
    use ex::fused_softmax::{WIDTH, host};
    let values = Vec::from_iter(eighths(8 * WIDTH, 4).into_iter().map(|score| score + 100.0));
    let (scores, mut out) = (lab.stream.upload(&values)?, lab.stream.zeros(values.len())?);
    lab.observe(|module, stream| host::softmax(module, stream, &scores, &mut out))?;
    lab.compare(&out, softmax(&values, WIDTH))?;
    lab.stays_on_the_device()?;
    let help =
        "let each thread read its score once, keep it and its weight in variables, and write once";
    lab.at_most(Sectors, 2 * size_of_val(&values[..]) / 32, help)?;
    lab.at_most(Launches, 1, help)?;
    lab.uses(&["scores"])
}

/// How fast `loss` changes at `x`, by a central difference.
fn slope(x: f32, loss: impl Fn(f64) -> f64) -> f32 {
    const NUDGE: f64 = 1e-5;
    ((loss(f64::from(x) + NUDGE) - loss(f64::from(x) - NUDGE)) / (2.0 * NUDGE)) as f32
}

pub fn gradient(lab: &mut Lab) -> Result<()> {
    const LEN: usize = 1000;
    let (gain, inputs, weights) = (0.75, eighths(LEN, 2), eighths(LEN, 3));
    let (x, grad_y) = (lab.stream.upload(&inputs)?, lab.stream.upload(&weights)?);
    let (mut grad_x, mut grad_gain) = (lab.stream.zeros(LEN)?, lab.stream.zeros(1)?);
    lab.observe(|module, stream| {
        let kernel = module.kernel(ex::gradient::squash_backward)?;
        kernel.launch(stream, (gain, &x, &grad_y, &mut grad_x, &mut grad_gain))
    })?;

    // The loss that has this `grad_y` is the sum of `grad_y[i] * y[i]`.
    let term = |weight: f32, gain: f64, x: f64| f64::from(weight) * (gain * x).tanh();
    let by_x = |weight, x| slope(x, |x| term(weight, gain.into(), x));
    let help = "this is the slope of `y` alone, and leaves out `grad_y`: the chain rule multiplies the two";
    let expected = Expected::new("grad_x", (0..LEN).map(|i| by_x(weights[i], inputs[i])))
        .within(1e-4)
        .given("gain", |_| gain.to_string())
        .beside("x", &inputs)
        .beside("grad_y", &weights);
    lab.compare(&grad_x, expected.mistaken_for(inputs.iter().map(|&x| by_x(1.0, x)), help))?;

    let by_gain =
        slope(gain, |gain| (0..LEN).map(|i| term(weights[i], gain, inputs[i].into())).sum());
    let expected = Expected::new("grad_gain", [by_gain]).within(1e-3);
    lab.compare(
        &grad_gain,
        expected.given("x", |_| list(&inputs)).given("grad_y", |_| list(&weights)),
    )?;
    lab.at_most(
        Atomics,
        LEN.div_ceil(64),
        "add up within each block first, and let one thread report",
    )?;
    lab.at_least(ThreadsWithAtomics, 2, "let each block add the sum of its own elements")
}
