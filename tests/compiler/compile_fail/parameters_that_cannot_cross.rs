//! Each kernel and static gets one error, however its type is used.

use cuferry_device::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

#[kernel]
fn elements(points: Elements<Point>) {
    points.for_each(|_, point| point.x = 1.0);
}

#[kernel]
fn slice(points: &[Point], data: Elements<f32>) {
    data.zip(points).for_each(|_, (x, point)| *x = point.x);
}

#[kernel]
fn cells(letters: Cells<char>) {
    letters[0].set('a');
}

#[kernel]
fn tile(mut pairs: PerTile<(f32, f32), 2, 2>) {
    pairs.for_each(|_, _, pair| pair.0 = 1.0);
}

#[kernel]
fn value(point: Point, data: Elements<f32>) {
    data.for_each(|_, x| *x = point.x);
}

#[kernel]
unsafe fn pointer(flag: *mut bool) {
    unsafe { *flag = true }
}

#[address_space(shared)]
static SEEN: [bool; 32];

fn main() {}
