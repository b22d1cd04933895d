//! The race checker's look at whether a grid reaches all of a launch's outputs.

use cuferry_device::warp;

use super::Shape;
use super::list::{ArgumentList, Cover};

/// `is_chosen` says that the caller gave the shape.
pub fn check(shape: Shape, is_chosen: bool, list: &ArgumentList) -> Result<(), String> {
    let Shape { grid, block, .. } = shape;
    let cure = match is_chosen {
        true => "round the grid up with `div_ceil`, or call `launch`, which picks one",
        false => "size the outputs so that one grid suits them all, or give each its own kernel",
    };
    let has_work =
        !list.buffers.is_empty() && list.buffers.iter().all(|buffer| buffer.region.bytes() > 0);
    if shape.is_empty() && has_work {
        return Err(format!(
            "a grid of {grid:?} blocks of {block:?} is empty, so nothing would run\n  help: {cure}"
        ));
    }

    let volume = |size: [u32; 3]| size.into_iter().map(u128::from).product::<u128>();
    let blocks = if shape.is_empty() { 0 } else { volume(grid) };
    for buffer in list.buffers.iter().filter(|buffer| buffer.region.bytes() > 0) {
        let short_of = |needed: usize, has: u128, unit: &str| {
            (has < needed as u128).then(|| format!("needs {needed} {unit}, and the grid has {has}"))
        };
        let shortfall = match buffer.cover {
            Cover::Unknown | Cover::Threads(_) => None,
            // An `Elements` shares itself out among any grid.
            Cover::Groups(_) => short_of(1, blocks, "block"),
            Cover::Blocks(len) => short_of(len, blocks, "blocks"),
            Cover::Warps(len) => {
                short_of(len, blocks * volume(block).div_ceil(warp::SIZE.into()), "warps")
            }
            Cover::Patches(patches) => {
                ["x", "y", "z"].iter().enumerate().find_map(|(axis, name)| {
                    let threads = u128::from(grid[axis]) * u128::from(block[axis]);
                    short_of(patches[axis], threads, &format!("threads along {name}"))
                })
            }
        };
        if let Some(shortfall) = shortfall {
            return Err(format!(
                "part of argument {} would not be written: it {shortfall}\n  help: {cure}",
                buffer.position
            ));
        }
    }
    Ok(())
}
