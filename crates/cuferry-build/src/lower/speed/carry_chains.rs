//! Does a step of a long multiplication, `a * b + c + d` in 128 bits, with a chain of carries.
//!
//! A GPU multiplies 32 bits at a time, and can add to the product as it does so. The code generator would
//! finish the whole product first, and then add twice.

use crate::lower::analysis::sums;
use crate::lower::ir::{Module, Opcode, Value};

/// The words of the result are `w`, and `x` is the sum of the two products that start at the second word.
const STEP: &str = "{ .reg .b32 a0, a1, b0, b1, d0, d1, w0, w1, w2, w3, x0, x1, x2; \
    mov.b64 {a0, a1}, $2; mov.b64 {b0, b1}, $3; mov.b64 {w0, w1}, $4; mov.b64 {d0, d1}, $5; \
    mad.lo.cc.u32 w0, a0, b0, w0; madc.hi.cc.u32 w1, a0, b0, w1; \
    madc.lo.cc.u32 w2, a1, b1, 0; madc.hi.u32 w3, a1, b1, 0; \
    mad.lo.cc.u32 x0, a0, b1, d1; madc.hi.u32 x1, a0, b1, 0; \
    mad.lo.cc.u32 x0, a1, b0, x0; madc.hi.cc.u32 x1, a1, b0, x1; addc.u32 x2, 0, 0; \
    add.cc.u32 w0, w0, d0; addc.cc.u32 w1, w1, x0; addc.cc.u32 w2, w2, x1; addc.u32 w3, w3, x2; \
    mov.b64 $0, {w0, w1}; mov.b64 $1, {w2, w3}; }";

pub fn use_carries(module: &Module) {
    for sum in sums::whole(module, 128) {
        let (products, addends): (Vec<_>, Vec<_>) =
            sums::terms(sum).into_iter().partition(|it| it.is(Opcode::Multiply));
        let ([product], [_] | [_, _]) = (&products[..], &addends[..]) else { continue };
        let inputs = Vec::from_iter(product.operands().chain(addends));
        if product.users().len() > 1
            || !inputs.iter().all(|&input| fits_64_bits(module, input, sum))
        {
            continue;
        }
        let code = module.before(sum);
        let input = |index: usize| {
            inputs.get(index).map_or(code.number(0), |&it| code.resize(it, 64, false))
        };
        let halves = code.assembly(
            Some(module.pair_type(64)),
            STEP,
            "=l,=l,l,l,l,l",
            &[0, 1, 2, 3].map(input),
        );
        let [low, high] = [0, 1].map(|index| code.resize(code.field(halves, index), 128, false));
        let high = code.binary(Opcode::ShiftLeft, high, module.integer(128, 64));
        sum.redirect_uses_to(code.binary(Opcode::Or, high, low));
    }
}

fn fits_64_bits(module: &Module, value: Value, sum: Value) -> bool {
    use Opcode::*;
    // On constants this adds no instruction.
    let code = module.before(sum);
    let high_half = |constant| {
        code.resize(code.binary(ShiftRight, constant, module.integer(128, 64)), 64, false)
    };
    match value.opcode_among(&[ZeroExtend, ShiftRight, And]) {
        Some(ZeroExtend) => value.operand(0).integer_bits() <= Some(64),
        Some(ShiftRight) => value.operand(1) == module.integer(128, 64),
        Some(_) => value.operands().any(|side| fits_64_bits(module, side, sum)),
        None => !value.is_variable() && high_half(value).as_integer() == Some(0),
    }
}
