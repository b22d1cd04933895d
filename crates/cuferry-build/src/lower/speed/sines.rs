//! Tells the library where the sine and the cosine of one `f64` are both needed.
//!
//! Alone, each loads the coefficients of the one polynomial that it needs. Together they need both
//! polynomials, which are quicker with their coefficients in the instructions.

use std::collections::HashSet;

use crate::lower::correctness::entries::HAS_PARTNER;
use crate::lower::ir::Module;

pub fn pair(module: &Module) {
    let questions = Vec::from_iter(
        module
            .calls_to(HAS_PARTNER)
            .into_iter()
            .filter_map(|call| Some((call, call.operand(0), call.operand(1).as_integer()?))),
    );
    let asked = HashSet::<_>::from_iter(questions.iter().map(|&(_, angle, which)| (angle, which)));
    for (question, angle, which) in questions {
        if asked.contains(&(angle, which ^ 1)) {
            question.redirect_uses_to(module.integer(1, 1));
        }
    }
}
