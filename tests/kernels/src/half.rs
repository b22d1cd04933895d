use bytemuck::cast;
use cuferry_device::half::*;
use cuferry_device::prelude::*;

#[kernel]
pub fn widen_halves(bits: &[u16], out: Cells<[f32; 2]>) {
    let i = thread::global_rank();
    if let Some(&bits) = bits.get(i) {
        out[i].set([f16::from_bits(bits).to_f32(), bf16::from_bits(bits).to_f32()]);
    }
}

#[kernel]
pub fn narrow_to_halves(values: &[f32], halves: Elements<f16>, brains: Elements<bf16>) {
    halves.zip(brains).zip(values).for_each(|_, ((half, brain), value)| {
        (*half, *brain) = (f16::from_f32(value), round_to_bf16(value));
    });
}

#[kernel]
pub fn narrow_doubles(values: &[f64], halves: Elements<f16>, brains: Elements<bf16>) {
    halves.zip(brains).zip(values).for_each(|_, ((half, brain), value)| {
        (*half, *brain) = (f16_from_f64(value), bf16_from_f64(value));
    });
}

#[kernel]
pub fn fuse_pairs(operands: &[[[u16; 2]; 3]], out: OutElements<[[u16; 2]; 2]>) {
    out.zip(operands).for_each(|_, (out, [a, b, c])| {
        *out = [
            cast(mul_add_f16x2(cast(a), cast(b), cast(c))),
            cast(mul_add_bf16x2(cast(a), cast(b), cast(c))),
        ];
    });
}
