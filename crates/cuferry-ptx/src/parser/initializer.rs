//! Initializers, such as the `{{1, 2}, {3}}` in `.global .u32 pairs[][2] = {{1, 2}, {3}};`.

use super::Parser;
use super::layout::Element;
use crate::error::{Cause, Result};
use crate::lexer::{Kind, Token};

/// The most zeros that are added to a value. Without a limit, one short line could ask for gigabytes.
const MAX_PADDING: usize = 64;

impl Parser<'_> {
    /// Reads what follows the `=`, and gives its bytes if they are all known.
    /// An unstated first extent in `shape` is filled in from the number of elements.
    ///
    /// Braces nest exactly as deep as `shape` is long. The open ones are kept in a `Vec` rather
    /// than on the call stack, which a hostile text could overflow.
    pub(super) fn initializer(
        &mut self,
        element: Element,
        shape: &mut [u64],
    ) -> Result<Option<Vec<u8>>> {
        let mut image = Image::new();
        // How many items are complete in each list that is still open.
        let mut open_lists: Vec<u64> = Vec::new();
        loop {
            // Here an item starts: a list if dimensions remain, and otherwise a value.
            if open_lists.len() < shape.len() {
                self.tokens.expect("{")?;
                if !self.tokens.eat("}")? {
                    open_lists.push(0);
                    continue;
                }
                image.leave_gap();
            } else {
                image.push(self.value()?, element.scalar_size);
            }

            // The item is complete. So is each list that closes after it.
            loop {
                let Some(earlier_items) = open_lists.pop() else {
                    return Ok(image.padded_to(self.size(element, shape)?));
                };
                let items = earlier_items + 1;
                let extent = &mut shape[open_lists.len()];
                let is_unstated = open_lists.is_empty() && *extent == 0;
                if items > *extent && !is_unstated {
                    return Err(self.tokens.error(Cause::TooManyElements(*extent)));
                }
                if self.tokens.eat(",")? {
                    open_lists.push(items);
                    break;
                }
                self.tokens.expect("}")?;
                if is_unstated {
                    *extent = items;
                } else if items < *extent {
                    image.leave_gap();
                }
            }
        }
    }

    /// One value. Gives `None` for anything but a plain integer: a float, a sum, or an address
    /// such as `generic(grid)+32`, which is not known until the module is loaded.
    fn value(&mut self) -> Result<Option<u64>> {
        let is_negative = self.tokens.eat("-")?;
        let first = self.tokens.take("a value", |token| is_in_value(token).then_some(token))?;
        let is_alone = !is_in_value(self.tokens.peek());
        let mut previous = first;
        loop {
            let next = self.tokens.peek();
            // In `generic(table)`, the first word is an operator.
            if next.text != "(" {
                self.mentions.operand(previous);
            }
            // A cast, as in `(.u64) 1`, is the only place where a value holds a directive.
            let is_cast = previous.text == "(" && next.kind == Kind::Directive;
            if !is_cast && !is_in_value(next) {
                break;
            }
            previous = self.tokens.advance()?;
        }
        let magnitude = first.integer().filter(|_| is_alone);
        Ok(magnitude.map(|n| if is_negative { n.wrapping_neg() } else { n }))
    }
}

fn is_in_value(token: Token<'_>) -> bool {
    match token.kind {
        Kind::Number | Kind::Name => true,
        Kind::Punctuation => !matches!(token.text, "," | ";" | "{" | "}"),
        Kind::Directive | Kind::String | Kind::End => false,
    }
}

/// The bytes of a variable, for as long as they are certain.
struct Image {
    bytes: Option<Vec<u8>>,
    has_gap: bool,
}

impl Image {
    fn new() -> Self {
        Self { bytes: Some(Vec::new()), has_gap: false }
    }

    /// Notes that a list ended early, which makes the place of any later value uncertain. The PTX
    /// manual pads `x[2][2] = {{1}, {2}}` to 1, 0, 2, 0, but ptxas 13.0 packs it to 1, 2, 0, 0.
    fn leave_gap(&mut self) {
        self.has_gap = true;
    }

    /// Like ptxas, this cuts the 64-bit value down to `size` bytes, or extends it with zeros.
    fn push(&mut self, value: Option<u64>, size: u64) {
        match (&mut self.bytes, value) {
            (Some(bytes), Some(value)) if !self.has_gap => {
                bytes.extend(&u128::from(value).to_le_bytes()[..size as usize]);
            }
            _ => self.bytes = None,
        }
    }

    fn padded_to(self, size: u64) -> Option<Vec<u8>> {
        let mut bytes = self.bytes?;
        let size = usize::try_from(size).ok().filter(|&size| size <= bytes.len() + MAX_PADDING)?;
        bytes.resize(size, 0);
        Some(bytes)
    }
}
