//! Copies basic blocks.

use std::collections::HashMap;

use crate::lower::ir::{Block, Module, Opcode, Value};

/// A copy of some blocks, in the same function.
#[derive(Default)]
pub struct Twin {
    blocks: HashMap<Block, Block>,
    values: HashMap<Value, Value>,
}

impl Twin {
    /// The copy stands before `place`, and takes `entry` to be the one block that will lead into it. It
    /// leaves for the same blocks as the original, whose phis are left to the caller.
    pub fn of(module: &Module, originals: &[Block], entry: Block, place: Block) -> Self {
        let blocks =
            originals.iter().map(|&block| (block, module.add_block_before(place))).collect();
        let mut twin = Self { blocks, values: HashMap::new() };
        for &block in originals {
            let code = module.at_end_of(twin.block(block));
            twin.values.extend(block.instructions().map(|it| {
                (it, if it.is(Opcode::Phi) { code.phi(it.type_of()) } else { code.copy(it) })
            }));
            twin.block(block).map_successors(|next| twin.block(next));
        }
        for original in originals.iter().flat_map(|block| block.instructions()) {
            let copy = twin.value(original);
            if original.is(Opcode::Phi) {
                for (from, value) in original.incoming() {
                    copy.add_incoming(*twin.blocks.get(&from).unwrap_or(&entry), twin.value(value));
                }
            } else {
                (0..)
                    .zip(copy.operands())
                    .for_each(|(index, it)| copy.set_operand(index, twin.value(it)));
            }
        }
        twin
    }

    /// What is outside the copied blocks stands for itself.
    pub fn block(&self, original: Block) -> Block {
        *self.blocks.get(&original).unwrap_or(&original)
    }

    pub fn value(&self, original: Value) -> Value {
        *self.values.get(&original).unwrap_or(&original)
    }
}
