//! The instructions that compute one integer or predicate from a few others.
//!
//! A register holds 64 bits. An instruction reads only as many of them as its type has.

use std::cmp::Ordering;

pub type Compute = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Type {
    pub bits: u32,
    pub is_signed: bool,
    pub is_float: bool,
}

impl Type {
    pub fn named(word: &str) -> Option<Self> {
        let (kind, bits) = if word == "pred" { ("b", "1") } else { word.split_at_checked(1)? };
        let bits = bits.parse().ok().filter(|&bits| bits <= 64 && "bsuf".contains(kind))?;
        Some(Self { bits, is_signed: kind == "s", is_float: kind == "f" })
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    /// The number that a register holds.
    pub fn read(self, register: u64) -> i128 {
        let unused = 64 - self.bits;
        match self.is_signed {
            true => ((register << unused) as i64 >> unused).into(),
            false => self.cut(register).into(),
        }
    }

    pub fn cut(self, register: u64) -> u64 {
        register & u64::MAX >> (64 - self.bits)
    }
}

/// The `mov` that joins registers of `bits` each, with the lowest first.
pub fn pack(bits: u32) -> Compute {
    let part = Type { bits, is_signed: false, is_float: false };
    Box::new(move |parts| {
        (0..).zip(parts).fold(0, |all, (i, it)| all | part.cut(it).unbounded_shl(i * bits))
    })
}

/// Which outcomes a comparison such as `le` is true for.
pub fn relation(name: &str) -> Option<fn(Ordering) -> bool> {
    Some(match name {
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        _ => return None,
    })
}

pub fn atomic(operation: &str, of: Type) -> Option<Compute> {
    match operation {
        "exch" => Some(Box::new(|[_, new, ..]| new)),
        "cas" => Some(Box::new(
            move |[old, expected, new, _]| if of.cut(old) == of.cut(expected) { new } else { old },
        )),
        _ if of.is_float => None,
        _ => on_numbers(&[operation], of),
    }
}

/// `words` are the parts of an opcode, as `mul`, `lo` and `s32` are.
pub fn compute(words: &[&str]) -> Option<Compute> {
    let (of, words) =
        words.split_last().and_then(|(last, rest)| Some((Type::named(last)?, rest)))?;
    let bits = of.bits;
    Some(match *words {
        // An address is the same number in every address space.
        ["mov"] | ["cvta", ..] => Box::new(|[a, ..]| a),
        ["selp"] => Box::new(|[a, b, test, _]| if test & 1 == 1 { a } else { b }),
        _ if of.is_float => return None,
        ["cvt", to] => {
            let to = Type::named(to).filter(|to| !to.is_float)?;
            Box::new(move |[a, ..]| to.read(of.read(a) as u64) as u64)
        }
        ["setp", name] => {
            let holds = relation(name)?;
            Box::new(move |[a, b, ..]| holds(of.read(a).cmp(&of.read(b))).into())
        }
        ["mul" | "mad", part] => {
            let shift = if part == "hi" { bits } else { 0 };
            Box::new(move |[a, b, c, _]| {
                ((of.read(a).wrapping_mul(of.read(b)) >> shift) as u64).wrapping_add(c)
            })
        }
        ["shl"] => Box::new(|[a, by, ..]| a.unbounded_shl(by as u32)),
        ["shr"] => Box::new(move |[a, by, ..]| of.read(a).unbounded_shr(by as u32) as u64),
        ["shf", side, mode] => {
            let (is_left, wraps) = (side == "l", mode == "wrap");
            Box::new(move |[low, high, by, _]| {
                let (both, by) =
                    (high << 32 | of.cut(low), if wraps { by % 32 } else { of.cut(by).min(32) });
                if is_left { both << by >> 32 } else { both >> by }
            })
        }
        ["dp4a", first] => {
            let [first, second] = [Type::named(first)?, of].map(|word| Type { bits: 8, ..word });
            Box::new(move |[a, b, sum, _]| {
                let products = [0, 8, 16, 24].map(|at| first.read(a >> at) * second.read(b >> at));
                sum.wrapping_add(products.iter().sum::<i128>() as u64)
            })
        }
        ["clz"] => Box::new(move |[a, ..]| (of.cut(a).leading_zeros() - (64 - bits)).into()),
        ["popc"] => Box::new(move |[a, ..]| of.cut(a).count_ones().into()),
        ["brev"] => Box::new(move |[a, ..]| a.reverse_bits() >> (64 - bits)),
        ["bfe"] => Box::new(move |[a, start, len, _]| match (len as u8).min(64) {
            0 => 0,
            len => Type { bits: len.into(), ..of }
                .read(of.read(a).unbounded_shr((start as u8).into()) as u64)
                as u64,
        }),
        ["bfi"] => Box::new(|[field, base, start, len]| {
            let place = |bits: u64| bits.unbounded_shl((start as u8).into());
            let mask = place(!u64::MAX.unbounded_shl((len as u8).into()));
            base & !mask | place(field) & mask
        }),
        ["prmt"] => Box::new(move |[low, high, picks, _]| {
            let bytes = (high << 32 | of.cut(low)).to_le_bytes();
            let picked = [0, 4, 8, 12].map(|at| {
                let (byte, spreads_sign) =
                    (bytes[(picks >> at & 7) as usize], picks >> at & 8 != 0);
                if spreads_sign { (byte as i8 >> 7) as u8 } else { byte }
            });
            u32::from_le_bytes(picked).into()
        }),
        _ => on_numbers(words, of)?,
    })
}

fn on_numbers(words: &[&str], of: Type) -> Option<Compute> {
    let work: fn(i128, i128) -> i128 = match *words {
        ["add"] => |a, b| a + b,
        ["sub"] => |a, b| a - b,
        // PTX leaves the result of a division by zero open.
        ["div"] => |a, b| a.checked_div(b).unwrap_or(-1),
        ["rem"] => |a, b| a.checked_rem(b).unwrap_or(-1),
        ["neg"] => |a, _| -a,
        ["abs"] => |a, _| a.abs(),
        ["min"] => i128::min,
        ["max"] => i128::max,
        ["and"] => |a, b| a & b,
        ["or"] => |a, b| a | b,
        ["xor"] => |a, b| a ^ b,
        ["not"] => |a, _| !a,
        _ => return None,
    };
    Some(Box::new(move |[a, b, ..]| work(of.read(a), of.read(b)) as u64))
}
