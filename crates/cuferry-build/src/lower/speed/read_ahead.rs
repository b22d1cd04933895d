//! Loads from a slice before the checks that lead to the load have passed.
//!
//! In `x[columns[j]] + x[columns[j + 1]]`, the load of the second column comes after the check of the first,
//! so the thread waits for memory twice. The load can come first if it has a guard of its own, which keeps
//! it inside the slice. Wherever the program would have got to the load, the guard is true.

use std::collections::HashMap;

use super::hints::slice_at;
use crate::lower::analysis::addresses::{Address, origin};
use crate::lower::ir::{Insertion, Module, Opcode, Predicate, Value};

/// No load goes further ahead than this many bytes.
const FARTHEST: u64 = 1 << 20;

/// A load that is a constant distance behind one that has been made.
#[derive(Clone, Copy)]
pub struct ReadAhead {
    /// The address of that other load, which is inside the slice.
    known: Value,
    distance: u64,
    /// The slice's start, its length, and the size of its elements.
    slice: (Value, Value, u64),
}

impl ReadAhead {
    /// `done` are loads that come before the checks.
    pub fn of(module: &Module, load: Value, done: &[Value]) -> Option<Self> {
        let [pointer] = load.operands_if(Opcode::Load).filter(|_| load.is_plain())?;
        let bytes = module.size_of(load.type_of());
        let is_number = load
            .integer_bits()
            .or(load.float_bits())
            .is_some_and(|bits| u64::from(bits) == 8 * bytes);
        (is_number && bytes <= 8 && load.alignment() >= bytes).then_some(())?;

        let (start, address) = (origin(pointer)?, Address::of(module, pointer));
        let (len, size) = slice_at(load.function()?, start)?;
        done.iter().find_map(|other| {
            let (known, before) = (other.operand(0), Address::of(module, other.operand(0)));
            let distance = address.offset.wrapping_sub(before.offset);
            let is_aligned = other.alignment() >= bytes && distance.is_multiple_of(bytes);
            (before.terms == address.terms && distance <= FARTHEST && is_aligned).then_some(Self {
                known,
                distance,
                slice: (start, len, size),
            })
        })
    }

    /// Gives what `load` would, or any value if that lies past the slice's end. `rooms` keeps the number
    /// of bytes from each known address to the end of its slice.
    pub fn make(
        self,
        module: &Module,
        code: Insertion,
        load: Value,
        rooms: &mut HashMap<Value, Value>,
    ) -> Value {
        let (Self { known, distance, slice: (start, len, size) }, bytes) =
            (self, module.size_of(load.type_of()));
        let room = *rooms.entry(known).or_insert_with(|| {
            let end = code.binary(
                Opcode::Add,
                code.as_number(start),
                code.binary(Opcode::Multiply, len, code.number(size)),
            );
            let room = code.binary(Opcode::Subtract, end, code.as_number(known));
            code.resize(
                code.choose(Predicate::UnsignedLess, room, code.number(u32::MAX.into())),
                32,
                false,
            )
        });
        let is_inside = code.compare(
            Predicate::UnsignedGreaterOrEqual,
            room,
            module.integer(32, distance + bytes),
        );

        let (bits, register) = if bytes == 8 { (64, "l") } else { (32, "r") };
        let text = format!(
            "{{ .reg .u64 at; cvta.to.global.u64 at, $1; @$2 ld.global.nc.u{} $0, [at+{distance}]; }}",
            8 * bytes
        );
        let word = code.loading_assembly(
            module.integer_type(bits),
            &text,
            &format!("={register},l,b"),
            &[known, is_inside],
        );
        code.reinterpret(code.resize(word, 8 * bytes as u32, false), load.type_of())
    }
}
