//! What a comparison of integers asks.

/// With LLVM's numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Predicate {
    Equal = 32,
    NotEqual,
    UnsignedGreater,
    UnsignedGreaterOrEqual,
    UnsignedLess,
    UnsignedLessOrEqual,
    SignedGreater,
    SignedGreaterOrEqual,
    SignedLess,
    SignedLessOrEqual,
}

use Predicate::*;

/// Each with its opposite.
const OPPOSITES: [[Predicate; 2]; 5] = [
    [Equal, NotEqual],
    [UnsignedLess, UnsignedGreaterOrEqual],
    [UnsignedGreater, UnsignedLessOrEqual],
    [SignedLess, SignedGreaterOrEqual],
    [SignedGreater, SignedLessOrEqual],
];

impl Predicate {
    pub(super) fn from_number(number: i32) -> Option<Self> {
        OPPOSITES.into_iter().flatten().find(|&known| known as i32 == number)
    }

    /// What holds if this comes out as `outcome`.
    pub fn holding_if(self, outcome: bool) -> Self {
        let pair = OPPOSITES.into_iter().find(|pair| pair.contains(&self)).expect("all are listed");
        if (pair[0] == self) == outcome { pair[0] } else { pair[1] }
    }

    /// The same question, with the two sides exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Equal | NotEqual => self,
            UnsignedGreater => UnsignedLess,
            UnsignedGreaterOrEqual => UnsignedLessOrEqual,
            UnsignedLess => UnsignedGreater,
            UnsignedLessOrEqual => UnsignedGreaterOrEqual,
            SignedGreater => SignedLess,
            SignedGreaterOrEqual => SignedLessOrEqual,
            SignedLess => SignedGreater,
            SignedLessOrEqual => SignedGreaterOrEqual,
        }
    }

    /// The same question about numbers that are never negative.
    pub fn unsigned(self) -> Self {
        match self {
            SignedGreater => UnsignedGreater,
            SignedGreaterOrEqual => UnsignedGreaterOrEqual,
            SignedLess => UnsignedLess,
            SignedLessOrEqual => UnsignedLessOrEqual,
            _ => self,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, SignedGreater | SignedGreaterOrEqual | SignedLess | SignedLessOrEqual)
    }

    pub fn is_less(self) -> bool {
        matches!(self, UnsignedLess | UnsignedLessOrEqual | SignedLess | SignedLessOrEqual)
    }

    /// Whether it is false of equal numbers.
    pub fn is_strict(self) -> bool {
        matches!(self, NotEqual | UnsignedLess | UnsignedGreater | SignedLess | SignedGreater)
    }
}
