use cuferry_device::prelude::*;

#[kernel]
fn fill<T: cuferry::Pod>(data: Elements<T>, value: T) {
    data.for_each(|_, x| *x = value);
}

cuferry_device::instances!(pub fill_floats = fill::<f32>);

fn main() {}
