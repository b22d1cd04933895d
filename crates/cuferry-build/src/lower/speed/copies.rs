//! Copies and fills memory in pieces of up to 16 bytes. The code generator would loop over bytes.

use crate::error::Result;
use crate::lower::analysis::addresses::origin;
use crate::lower::correctness::support;
use crate::lower::ir::{Insertion, Module, Opcode, Space, Value};

const WIDEST: u64 = 16;
/// So many bytes are loaded before the first of them is stored.
const BATCH: u64 = 128;
/// A longer copy is a loop.
const LONGEST_SPELT_OUT: u64 = 256;
/// A loop would keep a local variable out of registers, so one that might fit there gets none.
const LARGEST_IN_REGISTERS: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Copy,
    /// A copy whose two sides may overlap.
    Move,
    Fill,
}

struct Transfer {
    call: Value,
    kind: Kind,
    to: Value,
    /// A pointer, or for a fill the byte.
    from: Value,
    len: Value,
}

fn transfers(module: &Module) -> impl Iterator<Item = Transfer> {
    let names = [
        (Kind::Copy, "llvm.memcpy.p0.p0.i64"),
        (Kind::Move, "llvm.memmove.p0.p0.i64"),
        (Kind::Fill, "llvm.memset.p0.i64"),
    ];
    let calls = names
        .into_iter()
        .flat_map(|(kind, name)| module.calls_to(name).into_iter().map(move |call| (kind, call)));
    calls.filter_map(|(kind, call)| {
        let [to, from, len, is_volatile] = call.operands_if(Opcode::Call)?;
        (is_volatile.as_integer() == Some(0)).then_some(Transfer { call, kind, to, from, len })
    })
}

impl Transfer {
    /// Its length, if that is a constant that is short enough to do without a loop.
    fn short_len(&self) -> Option<u64> {
        let is_local = |side| origin(side).is_some_and(|start| start.is(Opcode::Local));
        let longest = match self.kind {
            Kind::Move => BATCH,
            _ if is_local(self.to) || is_local(self.from) => LARGEST_IN_REGISTERS,
            _ => LONGEST_SPELT_OUT,
        };
        self.len.as_integer().filter(|&len| len <= longest)
    }

    /// Gives an access at `offset` the alignment that follows from that of argument `side`.
    fn align(&self, access: Value, side: u32, offset: u64) -> Value {
        access.set_alignment(1 << (self.call.argument_alignment(side) | offset).trailing_zeros());
        access
    }

    fn read(&self, module: &Module, code: Insertion, offset: u64, bytes: u64) -> Value {
        let bits = 8 * bytes as u32;
        if self.kind != Kind::Fill {
            return self.align(
                code.load(module.integer_type(bits), code.offset(self.from, offset)),
                1,
                offset,
            );
        }
        let widths = (3..bits.ilog2()).map(|power| module.integer(bits, 1 << power));
        widths.fold(code.resize(self.from, bits, false), |half, width| {
            code.binary(Opcode::Or, half, code.binary(Opcode::ShiftLeft, half, width))
        })
    }
}

/// Lets local variables and shared statics be reached 16 bytes at a time.
pub fn align_variables(module: &Module) {
    for local in module.instructions(Opcode::Local) {
        if module.size_of(local.local_layout().0) >= WIDEST {
            local.set_alignment(local.alignment().max(WIDEST));
        }
    }
    for shared in module.statics() {
        if shared.address_space() == Some(Space::Shared as u32) && !shared.is_declaration() {
            // Shared memory is scarce, so this stops at an alignment that divides the size.
            let most = 1 << (module.size_of(shared.contents_type()) | WIDEST).trailing_zeros();
            shared.set_alignment(shared.alignment().max(most));
        }
    }
}

/// Sends the others to `cuferry-device`, whose loops pick their words by the addresses that they get.
pub fn loop_over_long(module: &Module) -> Result<()> {
    for Transfer { call, kind, to, from, len } in
        transfers(module).filter(|it| it.short_len().is_none())
    {
        let (name, sides) = match kind {
            Kind::Copy => ("__cuferry_bytes_copy", 0..2),
            Kind::Move => ("__cuferry_bytes_move", 0..2),
            Kind::Fill => ("__cuferry_bytes_fill", 0..1),
        };
        let (code, known) =
            (module.before(call), sides.map(|side| call.argument_alignment(side)).min());
        let arguments = [to, from, len, code.number(known.unwrap_or(1))];
        module.add_call_attribute(
            code.call(support::function(module, name)?, &arguments),
            "alwaysinline",
        );
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { call.erase() };
    }
    Ok(())
}

/// Spells out each short one in integers of up to 128 bits. The code generator splits those again
/// unless they turn out to be aligned.
pub fn spell_out_short(module: &Module) {
    for transfer in transfers(module) {
        let Some(len) = transfer.short_len() else { continue };
        let (code, mut offset) = (module.before(transfer.call), 0);
        while offset < len {
            let (end, mut batch) = (len.min(offset + BATCH), Vec::new());
            while offset < end {
                let bytes = 1 << (end - offset).min(WIDEST).ilog2();
                batch.push((offset, transfer.read(module, code, offset, bytes)));
                offset += bytes;
            }
            for (offset, piece) in batch {
                transfer.align(code.store(piece, code.offset(transfer.to, offset)), 0, offset);
            }
        }
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { transfer.call.erase() };
    }
}
