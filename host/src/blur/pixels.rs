//! An image's samples, one channel at a time.

pub struct Pixels {
    pub width: usize,
    pub height: usize,
    /// Grey, or red, green and blue. An even number includes alpha, which comes last.
    pub channels: usize,
    pub is_16_bit: bool,
    /// Pixel by pixel. A 16-bit sample is big-endian, as in a PNG.
    pub samples: Vec<u8>,
}

impl Pixels {
    pub fn has_colour(&self) -> bool {
        self.channels >= 3
    }

    pub fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    pub fn channel(&self, channel: usize) -> Vec<f32> {
        if self.is_16_bit {
            let pixels = self.samples.as_chunks().0.chunks_exact(self.channels);
            pixels.map(|pixel| u16::from_be_bytes(pixel[channel]).into()).collect()
        } else {
            self.samples.chunks_exact(self.channels).map(|pixel| pixel[channel].into()).collect()
        }
    }

    pub fn set_channel(&mut self, channel: usize, values: &[f32]) {
        // The casts round down and saturate.
        let values = values.iter().map(|value| value + 0.5);
        if self.is_16_bit {
            let pixels = self.samples.as_chunks_mut().0.chunks_exact_mut(self.channels);
            pixels.zip(values).for_each(|(to, value)| to[channel] = (value as u16).to_be_bytes());
        } else {
            let pixels = self.samples.chunks_exact_mut(self.channels);
            pixels.zip(values).for_each(|(to, value)| to[channel] = value as u8);
        }
    }

    /// The samples with 8 bits each, and without alpha.
    pub fn into_opaque_bytes(mut self) -> Vec<u8> {
        if self.is_16_bit {
            let rounded = |&wide| ((u32::from(u16::from_be_bytes(wide)) + 128) / 257) as u8;
            self.samples = self.samples.as_chunks().0.iter().map(rounded).collect();
        }
        if self.has_alpha() {
            let pixels = self.samples.chunks_exact(self.channels);
            self.samples = pixels.flat_map(|pixel| &pixel[..self.channels - 1]).copied().collect();
        }
        self.samples
    }
}
