//! The ways to write the size of a grid or a block.

/// A size in one, two or three dimensions: `4`, `(width / 16, 8)` or `[width / 16, height / 16]`. Each number is
/// a `u32` or a `usize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid or a block",
    note = "write a `u32` or a `usize`, or a tuple or an array of two or three"
)]
pub trait Dimensions {
    /// The size along x, y and z.
    fn xyz(self) -> [u32; 3];
}

/// Stands for any size that a `u32` cannot hold. It is over every limit.
pub const OUT_OF_RANGE: u32 = u32::MAX;

/// The size along one axis. Where several types would do, a literal is an `i32`.
pub trait Size: TryInto<u32> {
    #[inline]
    fn narrow(self) -> u32 {
        self.try_into().unwrap_or(OUT_OF_RANGE)
    }
}

impl Size for u32 {}
impl Size for i32 {}
impl Size for usize {}

macro_rules! dimensions {
    ($(<$($axis:ident),*> $type:ty: |$size:pat_param| [$($along:expr),*];)*) => {$(
        impl<$($axis: Size),*> Dimensions for $type {
            #[inline]
            fn xyz(self) -> [u32; 3] {
                let $size = self;
                [$($along.narrow()),*]
            }
        }
    )*};
}

dimensions! {
    <X> X: |x| [x, 1, 1];
    <X, Y> (X, Y): |(x, y)| [x, y, 1];
    <X, Y, Z> (X, Y, Z): |(x, y, z)| [x, y, z];
    <X> [X; 2]: |[x, y]| [x, y, 1];
    <X> [X; 3]: |[x, y, z]| [x, y, z];
}
