//! Polynomials with whole coefficients, in variables that are known by their numbers.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

/// Each product of variables, in their order, with a coefficient that is not zero.
#[derive(Clone, Default, PartialEq)]
pub struct Polynomial(pub BTreeMap<Vec<usize>, i128>);

impl Polynomial {
    fn sum(terms: impl IntoIterator<Item = (Vec<usize>, i128)>) -> Self {
        let mut sum = BTreeMap::<_, i128>::new();
        for (variables, coefficient) in terms {
            let total = sum.entry(variables).or_default();
            *total = total.saturating_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    pub fn constant(value: i128) -> Self {
        Self::sum([(Vec::new(), value)])
    }

    pub fn variable(number: usize) -> Self {
        Self::sum([(vec![number], 1)])
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// Whether its coefficients show that it is at least zero, given that all variables are.
    pub fn is_never_negative(&self) -> bool {
        self.0.values().all(|&coefficient| coefficient > 0)
    }

    pub fn plus(self, constant: i128) -> Self {
        self + Self::constant(constant)
    }
}

impl Add for Polynomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::sum(self.0.into_iter().chain(other.0))
    }
}

impl Sub for Polynomial {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * Self::constant(-1)
    }
}

impl Mul for Polynomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let pairs =
            self.0.iter().flat_map(|first| other.0.iter().map(move |second| (first, second)));
        Self::sum(pairs.map(|((first, a), (second, b))| {
            let mut variables = [&first[..], second].concat();
            variables.sort();
            (variables, a.saturating_mul(*b))
        }))
    }
}
