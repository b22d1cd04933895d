//! The rows of sparse matrices.

use std::iter;

use anyhow::Result;
use cuferry::Buffer;
use irregular_kernels::sparse::*;

use super::{fractions, indices, scrambled, threads};
use crate::twins::{Rig, verify_sample};

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (module, stream, rows) = (rig.module, rig.stream, rig.size(1 << 20, 64));
    let by_thread = module.kernel(sparse_by_thread)?;
    product(rig, "irregular_sparse_by_thread", rows, 16, |(starts, columns, values, x), y| {
        by_thread.launch_with(stream, threads(rows), (starts, columns, values, x, y))
    })?;
    let by_warp = module.kernel(sparse_by_warp)?;
    product(rig, "irregular_sparse_by_warp", rows / 8, 128, |(starts, columns, values, x), y| {
        by_warp.launch_with(stream, threads(rows / 8 * 32), (starts, columns, values, x, y))
    })?;
    let by_element = module.kernel(sparse_by_element)?;
    product(rig, "irregular_sparse_by_element", rows, 16, |(starts, columns, values, x), y| {
        by_element.launch(stream, (starts, columns, values, x, y))
    })?;

    let (name, kernel) = ("irregular_scatter", module.kernel(scatter)?);
    let (columns, values) = (indices(16 * rows, rows, 1), fractions(16 * rows, 2));
    let (on_device, mut totals) =
        ((stream.upload(&columns)?, stream.upload(&values)?), stream.zeros(rows)?);
    let launch = |totals: &mut _| {
        kernel.launch_with(stream, threads(16 * rows), (&on_device.0, &on_device.1, totals))
    };
    launch(&mut totals)?;
    let mut expected = vec![0.0; rows];
    for (&column, &value) in columns.iter().zip(&values) {
        expected[column as usize] += f64::from(value);
    }
    verify_sample(name, &stream.download(&totals)?, 1e-5, |i| expected[i])?;
    rig.time(name, || launch(&mut totals))
}

/// A matrix, and the vector that it is multiplied by.
type Inputs<'a> = (&'a Buffer<u32>, &'a Buffer<u32>, &'a Buffer<f32>, &'a Buffer<f32>);

/// The rows have about `mean` entries, which lie in a band.
fn product(
    rig: &mut Rig,
    name: &str,
    rows: usize,
    mean: u32,
    launch: impl Fn(Inputs, &mut Buffer<f32>) -> cuferry::Result<()>,
) -> Result<()> {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        let entries = columns.len()..columns.len() + (mean / 2 + scrambled(row, 1) % mean) as usize;
        columns.extend(entries.map(|j| (row as u32 + scrambled(j, 2) % 4096) % rows as u32));
        starts.push(columns.len() as u32);
    }
    let (stream, values, x) = (rig.stream, fractions(columns.len(), 3), fractions(rows, 4));
    let (places, mut y) =
        ([stream.upload(&starts)?, stream.upload(&columns)?], stream.zeros(rows)?);
    let numbers = [stream.upload(&values)?, stream.upload(&x)?];
    rig.time(name, || launch((&places[0], &places[1], &numbers[0], &numbers[1]), &mut y))?;
    verify_sample(name, &stream.download(&y)?, 1e-5, |row| {
        let entries = starts[row] as usize..starts[row + 1] as usize;
        let pairs = iter::zip(&values[entries.clone()], &columns[entries]);
        pairs.map(|(value, &column)| f64::from(value * x[column as usize])).sum()
    })
}
