//! Rewrites single instructions in the PTX text.
//!
//! LLVM picks instructions last of all, and undoes any change to the IR that stands in the way of its
//! choice. So a pass that must keep an instruction from the driver works on the text.

/// A line such as `add.s16 %rs3, %rs1, 7;`.
pub struct Instruction<'a> {
    pub opcode: &'a str,
    /// Without the braces round a vector.
    pub operands: Vec<&'a str>,
}

impl<'a> Instruction<'a> {
    /// Gives `None` for a line with several instructions, or with none.
    pub fn parse(line: &'a str) -> Option<Self> {
        let text = line.trim().strip_suffix(';').filter(|text| !text.contains(';'))?;
        let (opcode, operands) = text.split_once(char::is_whitespace)?;
        let operands = operands.split(',').map(|part| part.trim_matches([' ', '\t', '{', '}']));
        Some(Self { opcode, operands: operands.collect() })
    }
}

/// Replaces each instruction for which `rewrite` gives others. They get a scope of their own, in which
/// they can declare registers. An instruction with a guard is inline assembly, and stays as it is.
pub fn rewrite(ptx: &str, rewrite: impl Fn(&Instruction) -> Option<String>) -> String {
    let rewritten = |line| rewrite(&Instruction::parse(line)?).map(|new| format!("\t{{ {new} }}"));
    ptx.lines().map(|line| rewritten(line).unwrap_or_else(|| line.into()) + "\n").collect()
}
