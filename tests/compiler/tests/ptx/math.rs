//! What the math functions compile to.

use crate::common::*;

const SOURCE: &str = "

    macro_rules! kernels {
        ($x:ident, $y:ident; $($name:ident: $float:ty = $($value:expr),*;)*) => {$(
            #[kernel]
            pub fn $name($x: $float, $y: $float, out: Cells<$float>) {
                out[0].set($y $(+ $value)*);
            }
        )*};
    }

    kernels! {
        x, y;
        singles: f32 = x.sqrt(), x.rsqrt(), x.cbrt(), x.hypot(y), x % y, x.rem_euclid(y), x.round(),
            x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.ln_1p(), x.log2(), x.log10(), x.log(y), x.powf(y),
            x.powi(y as i32), x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(), x.atan2(y),
            x.sinh(), x.cosh(), x.tanh(), x.asinh(), x.acosh(), x.atanh(), x.erf(), x.erfc();
        straight: f32 = x.exp(), x.ln(), x.rsqrt(), x.tanh(), x.atan(), x.asin(), x.erf();
        together: f32 = x.sin_cos().0, x.sin_cos().1;
        sine: f32 = x.sin();
        apart: f32 = x.sin(), x.cos();
        empty: f32 = x;
    }
";

#[test]
fn f32_functions_stay_in_f32_registers_and_share_their_work() {
    let ptx = ptx("math", SOURCE);
    let count = |kernel, prefix| opcodes(&ptx, kernel, &[prefix]).len();

    // This covers the functions for huge arguments too.
    assert!(count("singles", "fma.rn.f32") > 100, "{ptx}");
    assert!(!ptx.contains(".f64"), "{ptx}");
    for memory in ["ld.local", "st.local", "ld.global", "ld.const"] {
        assert_eq!(count("singles", memory), count("empty", memory), "{memory} in:\n{ptx}");
    }
    assert_eq!(count("straight", "bra"), count("empty", "bra"), "{ptx}");
    assert_eq!(count("apart", "fma"), count("sine", "fma"), "{ptx}");
    assert_eq!(count("together", "fma"), count("sine", "fma"), "{ptx}");
}

#[test]
fn an_f64_sine_works_out_one_polynomial_unless_its_cosine_needs_the_other() {
    let source = "
        #[kernel] pub fn sine(x: f64, out: Cells<f64>) { out[0].set(x.sin()) }
        #[kernel] pub fn apart(x: f64, out: Cells<f64>) { out[0].set(x.sin() * x.cos()) }
        #[kernel] pub fn together(x: f64, out: Cells<f64>) { out[0].set(x.sin_cos().0 * x.sin_cos().1) }";
    let ptx = ptx("sines", source);
    let [sine, apart, together] =
        ["sine", "apart", "together"].map(|kernel| opcodes(&ptx, kernel, &["fma"]).len());
    assert!(sine < apart && apart == together, "{sine}, {apart} and {together} in:\n{ptx}");
}

#[test]
fn printing_a_float_does_not_swamp_the_module() {
    let ptx = ptx("printed_float", r#"#[kernel] pub fn show(x: f32) { println!("{x} {x:.3}") }"#);
    assert!(ptx.lines().count() < 40_000, "{} lines", ptx.lines().count());
}

#[test]
fn a_sign_is_changed_as_a_bit_unless_only_arithmetic_sees_the_result() {
    let source = "
        #[kernel] pub fn stored(x: f32, y: f64, a: Cells<f32>, b: Cells<f64>) { a[0].set(-x); b[0].set(y.abs()) }
        #[kernel] pub fn chosen(x: f32, y: f32, out: Cells<f32>) { out[0].set(if y < 1.0 { -x.abs() } else { y }) }
        #[kernel] pub fn added(x: f32, y: f32, out: Cells<f32>) { out[0].set(y + if y < 1.0 { x.abs() } else { y }) }";
    let ptx = ptx("signs", source);
    let native = |kernel| opcodes(&ptx, kernel, &["neg.f", "abs.f"]).len();
    assert_eq!(["stored", "chosen", "added"].map(native), [0, 0, 1], "{ptx}");
}
