//! Runs one thread until it has to wait for others.

use anyhow::{Context, Result, bail, ensure};

use super::decode::{Action, Instruction, Operand, Wait};
use super::memory::{JUNK, Memory, Space};
use super::program::{CODE, Function, Program, Slot};

/// A thread that takes more jumps is taken never to end.
const MOST_JUMPS: u32 = 1 << 22;

/// One call of a function.
struct Frame<'p> {
    function: &'p Function,
    next: usize,
    registers: Vec<u64>,
    /// The address of its variables, and of the caller's variable for its result.
    variables: u64,
    result: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum State<'p> {
    Running,
    Waiting { at: &'p Instruction, wait: Wait, inputs: [u64; 4] },
    Ended,
}

pub struct Thread<'p> {
    pub state: State<'p>,
    /// Its number in its block, that block's number, and the number of blocks.
    place: [u64; 3],
    frames: Vec<Frame<'p>>,
    carry: bool,
    jumps: u32,
}

impl<'p> Thread<'p> {
    /// `arguments` lie one after the other, with no padding.
    pub fn new(
        memory: &mut Memory,
        kernel: &'p Function,
        mut arguments: &[u8],
        place: [u64; 3],
    ) -> Result<Self> {
        let mut thread =
            Self { state: State::Running, place, frames: Vec::new(), carry: false, jumps: 0 };
        let variables = thread.enter(memory, kernel, None);
        for &Slot { offset, len } in &kernel.parameters {
            let argument = arguments.split_off(..len).context("the kernel has other parameters")?;
            memory.read(variables + offset, len)?.copy_from_slice(argument);
        }
        Ok(thread)
    }

    fn enter(&mut self, memory: &mut Memory, function: &'p Function, result: Option<u64>) -> u64 {
        let variables = memory.add(Space::Local, vec![JUNK; function.frame_bytes as usize]);
        let registers = vec![u64::from_ne_bytes([JUNK; 8]); function.registers];
        self.frames.push(Frame { function, next: 0, registers, variables, result });
        variables
    }

    fn frame(&mut self) -> &mut Frame<'p> {
        self.frames.last_mut().expect("a thread that has not ended is in a function")
    }

    /// Ends its wait, with the instruction's result.
    pub fn resume(&mut self, result: u64) {
        if let State::Waiting { at, .. } = std::mem::replace(&mut self.state, State::Running) {
            at.outputs.iter().for_each(|&output| self.frame().registers[output] = result);
        }
    }

    pub fn run(&mut self, program: &'p Program, memory: &mut Memory) -> Result<()> {
        while let State::Running = self.state {
            let frame = self.frame();
            let instruction =
                frame.function.code.get(frame.next).context("a function has no end")?;
            frame.next += 1;
            if instruction
                .guard
                .is_none_or(|(test, runs_if)| (frame.registers[test] & 1 == 1) == runs_if)
            {
                self.step(instruction, program, memory)
                    .with_context(|| format!("`{}`", instruction.text))?;
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        instruction: &'p Instruction,
        program: &'p Program,
        memory: &mut Memory,
    ) -> Result<()> {
        let ([thread, block, blocks], depth) = (self.place, self.frames.len() as u64);
        let frame = self.frames.last_mut().expect("a running thread is in a function");
        let mut values = [0; 5];
        for (value, &input) in values.iter_mut().zip(&instruction.inputs) {
            *value = match input {
                Operand::Register(number, offset) => frame.registers[number].wrapping_add(offset),
                Operand::Constant(value) => value,
                Operand::Frame(offset) => frame.variables.wrapping_add(offset),
                Operand::Thread => thread,
                Operand::Lane => thread % 32,
                Operand::LaneBit => 1 << (thread % 32),
                Operand::Block => block,
                Operand::Blocks => blocks,
            };
        }
        let ([a, b, c, d, _], outputs) = (values, &instruction.outputs);
        let registers = &mut frame.registers;

        match instruction.action {
            Action::Compute(ref compute) => registers[outputs[0]] = compute([a, b, c, d]),
            Action::Carry { of, product_from, subtracts, reads, writes } => {
                let product =
                    |from| ((u128::from(of.cut(a)) * u128::from(of.cut(b))) >> from) as u64;
                let (a, b) = product_from.map_or((a, b), |from| (product(from), c));
                let second = i128::from(of.cut(b)) + i128::from(reads && self.carry);
                let sum = i128::from(of.cut(a)) + if subtracts { -second } else { second };
                registers[outputs[0]] = sum as u64;
                self.carry = if writes { sum >> of.bits != 0 } else { self.carry };
            }
            Action::Unpack(bits) => {
                (0..).zip(outputs).for_each(|(i, &to)| registers[to] = a >> (i * bits))
            }
            Action::Load(space, of) => {
                let bytes = memory.access(space, a, of.bytes() * outputs.len())?;
                for (word, &to) in bytes.chunks(of.bytes()).zip(outputs) {
                    registers[to] = of.read(from_bytes(word)) as u64;
                }
            }
            Action::Store(space, of) => {
                ensure!(
                    memory.space_of(a) != Some(Space::Constant),
                    "constant memory is read-only"
                );
                let bytes = memory.access(space, a, of.bytes() * (instruction.inputs.len() - 1))?;
                for (word, value) in bytes.chunks_mut(of.bytes()).zip(&values[1..]) {
                    word.copy_from_slice(&value.to_le_bytes()[..of.bytes()]);
                }
            }
            Action::Atomic(space, of, ref update) => {
                ensure!(memory.space_of(a) != Some(Space::Local), "the stack has no atomics");
                let word = memory.access(space, a, of.bytes())?;
                registers[outputs[0]] = from_bytes(word);
                word.copy_from_slice(
                    &update([from_bytes(word), b, c, 0]).to_le_bytes()[..of.bytes()],
                );
            }
            Action::IsIn(space) => {
                registers[outputs[0]] = (memory.space_of(a) == Some(space)).into()
            }
            // Only the driver knows the size of a frame.
            Action::StackPointer => registers[outputs[0]] = (1 << 24) - 64 * depth,
            Action::Jump(ref labels) => {
                frame.next = frame.function.labels
                    [*labels.get(a as u32 as usize).context("no such label")?];
                self.jumps += 1;
                ensure!(self.jumps < MOST_JUMPS, "it hangs");
            }
            Action::Call { ref arguments, result } => {
                let callee = program
                    .functions
                    .get(a.wrapping_sub(CODE) as usize)
                    .context("no such function")?;
                let ours = frame.variables;
                let theirs = self.enter(memory, callee, result.map(|slot| ours + slot.offset));
                for (from, to) in arguments.iter().zip(&callee.parameters) {
                    copy(memory, ours + from.offset, theirs + to.offset, to.len)?;
                }
            }
            Action::Return => {
                if let (Some(to), Some(Slot { offset, len })) =
                    (frame.result, frame.function.result)
                {
                    copy(memory, frame.variables + offset, to, len)?;
                }
                self.leave(memory, 1);
            }
            Action::Exit => self.leave(memory, depth as usize),
            Action::Trap => bail!("it traps"),
            Action::Wait(wait) => {
                self.state = State::Waiting { at: instruction, wait, inputs: [a, b, c, d] }
            }
            Action::Nothing => {}
        }
        Ok(())
    }

    fn leave(&mut self, memory: &mut Memory, calls: usize) {
        self.frames
            .drain(self.frames.len() - calls..)
            .for_each(|frame| memory.remove(frame.variables));
        if self.frames.is_empty() {
            self.state = State::Ended;
        }
    }
}

fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn copy(memory: &mut Memory, from: u64, to: u64, len: usize) -> Result<()> {
    let bytes = memory.read(from, len)?.to_vec();
    memory.read(to, len).map(|target| target.copy_from_slice(&bytes))
}
