//! The filter's weights, and the two launches that apply them.

use std::array;

use anyhow::{Result, ensure};
use cuferry::{Buffer, Kernel, SharedLen, Stream};
use cuferry_device::{DynamicShared, PerTile};

use crate::target::Workbench;

pub struct Gaussian {
    /// `2 * radius + 1` weights that add up to 1.
    pub taps: Vec<f64>,
}

impl Gaussian {
    pub fn new(sigma: f64) -> Result<Self> {
        let limit = gpu::MAX_RADIUS as f64 / 4.0;
        ensure!((0.0..=limit).contains(&sigma), "sigma must be from 0 to {limit}, not {sigma}");
        let radius = (4.0 * sigma).round() as i32;
        // The centre is spelt out because a sigma of zero would make it 0 / 0.
        let weight =
            |x: i32| if x == 0 { 1.0 } else { (-0.5 * (f64::from(x) / sigma).powi(2)).exp() };
        let total: f64 = (-radius..=radius).map(weight).sum();
        Ok(Self { taps: (-radius..=radius).map(|x| weight(x) / total).collect() })
    }

    pub fn radius(&self) -> u16 {
        (self.taps.len() / 2) as u16
    }
}

type Parameters = (
    &'static [f32],
    u16,
    DynamicShared<'static, gpu::BlurColumn>,
    PerTile<'static, f32, 1, { gpu::BLUR_RUN }>,
);

pub struct Blur<'a> {
    kernel: Kernel<Parameters>,
    radius: u16,
    stream: &'a Stream,
}

impl<'a> Blur<'a> {
    /// Writes the weights to constant memory.
    pub fn new(
        Workbench { module, stream, .. }: &'a Workbench,
        gaussian: &Gaussian,
    ) -> Result<Self> {
        let mut taps = gaussian.taps.iter().map(|&tap| tap as f32);
        let padded = array::from_fn(|_| array::from_fn(|_| taps.next().unwrap_or(0.0)));
        module.symbol(&gpu::TAPS)?.write(stream, &padded)?;
        Ok(Self { kernel: module.kernel(gpu::blur_rows)?, radius: gaussian.radius(), stream })
    }

    /// Blurs `plane`, whose rows have `width` samples. `transposed` is working space of the same length.
    pub fn run(
        &self,
        plane: &mut Buffer<f32>,
        transposed: &mut Buffer<f32>,
        width: usize,
    ) -> cuferry::Result<()> {
        let (height, tile) =
            (plane.len() / width, SharedLen(gpu::blur_tile_len(self.radius.into())));
        self.kernel
            .launch(self.stream, (&*plane, self.radius, tile, transposed.matrix_mut(height)?))?;
        self.kernel.launch(self.stream, (&*transposed, self.radius, tile, plane.matrix_mut(width)?))
    }
}
