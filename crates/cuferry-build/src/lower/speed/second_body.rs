//! Gives a kernel a faster copy of its body, for the launches whose arguments pass a test.
//!
//! All threads of a launch take the same body, so its barriers stay whole.

use super::twin::Twin;
use crate::lower::analysis::dominators::Dominators;
use crate::lower::ir::{Block, Function, Insertion, Module, Opcode, Value};

/// LLVM cannot take the test apart behind this, and a later pass finds it again.
const MARK: &str = "mov.pred $0, $1; // picks the body";

/// `test` may use the kernel's arguments.
pub fn add(module: &Module, kernel: Function, test: impl FnOnce(Insertion) -> Value) -> Twin {
    let (body, arguments) = (Vec::from_iter(kernel.blocks()), kernel.arguments());
    let entry = module.add_block_before(body[0]);
    let code = module.at_end_of(entry);
    let shared = kernel.instructions(Opcode::Local).into_iter().chain(arguments);
    shared.filter(|it| it.block().is_some()).for_each(|it| code.take(it));
    let twin = Twin::of(module, &body, entry, body[0]);
    let test = test(code);
    code.branch(
        code.assembly(Some(test.type_of()), MARK, "=b,b", &[test]),
        twin.block(body[0]),
        body[0],
    );
    twin
}

/// A second body that an earlier pass has added.
pub struct SecondBody {
    mark: Value,
    pub blocks: Vec<Block>,
}

impl SecondBody {
    pub fn of(kernel: Function) -> Option<Self> {
        let entry = kernel.blocks().next()?;
        let first = entry.successors().next().filter(|first| first.only_predecessor().is_some())?;
        let (mark, _) =
            entry.test_for(first).filter(|(test, _)| test.assembly().as_deref() == Some(MARK))?;
        let dominators = Dominators::of(kernel);
        let blocks = kernel.blocks().filter(|&block| dominators.dominates(first, block)).collect();
        Some(Self { mark, blocks })
    }

    /// Leaves it to the launches that also pass `test`, which may use the kernel's arguments.
    pub fn require(self, module: &Module, test: impl FnOnce(Insertion) -> Value) {
        let entry = self.mark.block().expect("it is an instruction");
        let (end, arguments) = (entry.terminator(), entry.function().arguments());
        let code = module.before(end);
        arguments
            .into_iter()
            .filter(|it| it.block().is_some_and(|at| at != entry))
            .for_each(|it| code.take(it));
        entry.set_test(code.binary(Opcode::And, self.mark, test(code)));
    }
}
