//! A safe matrix product, made of four cuBLAS functions and `Stream::lend`.

use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::{Context, Result, ensure};
use cuferry::{Buffer, Loan, Stream};
use libloading::Library;

type Handle = *mut c_void;
type Status = c_int;
type Create = unsafe extern "C" fn(handle: *mut Handle) -> Status;
type Destroy = unsafe extern "C" fn(handle: Handle) -> Status;
type SetStream = unsafe extern "C" fn(handle: Handle, stream: *mut c_void) -> Status;
/// `c = alpha * a * b + beta * c`. The matrices are device addresses, and the scalars are the host's.
type Sgemm = unsafe extern "C" fn(
    handle: Handle,
    transpose_a: c_int,
    transpose_b: c_int,
    m: c_int,
    n: c_int,
    k: c_int,
    alpha: &f32,
    a: *const f32,
    a_stride: c_int,
    b: *const f32,
    b_stride: c_int,
    beta: &f32,
    c: *mut f32,
    c_stride: c_int,
) -> Status;

/// `CUBLAS_OP_N`: do not transpose.
const AS_IS: c_int = 0;

/// A cuBLAS handle that queues its work on one of our streams.
pub struct Blas<'a> {
    stream: &'a Stream,
    handle: Handle,
    sgemm: Sgemm,
    destroy: Destroy,
}

impl<'a> Blas<'a> {
    /// Loads cuBLAS. Making a handle is slow, so keep it.
    pub fn new(stream: &'a Stream) -> Result<Self> {
        let open = |name| {
            // SAFETY: loading runs the library's initializers, and cuBLAS's have no preconditions.
            unsafe { Library::new(name) }
        };
        let library = open("libcublas.so.13").or_else(|_| open("libcublas.so.12")).context(
            "cannot load libcublas.so.13 or libcublas.so.12\n  help: add its folder to LD_LIBRARY_PATH",
        )?;
        let library = Box::leak(Box::new(library));
        // SAFETY: each type must be the function's own, and these follow cublas_api.h. The pointers
        // must not outlive the library, which is never unloaded.
        let (create, destroy, set_stream, sgemm) = unsafe {
            (
                *library.get::<Create>("cublasCreate_v2")?,
                *library.get::<Destroy>("cublasDestroy_v2")?,
                *library.get::<SetStream>("cublasSetStream_v2")?,
                *library.get::<Sgemm>("cublasSgemm_v2")?,
            )
        };

        // A handle belongs to the context that is current, and an empty loan makes ours current.
        let mut handle = ptr::null_mut();
        // SAFETY: with no loans, the call must touch none of our buffers. It only writes `handle`.
        check("cublasCreate", unsafe { stream.lend([], |_, []| create(&mut handle)) }?)?;
        let blas = Self { stream, handle, sgemm, destroy };
        // SAFETY: this touches no buffer either. The handle keeps the raw stream, which must
        // outlive it, and does because `blas` borrows `stream`.
        check("cublasSetStream", unsafe { stream.lend([], |raw, []| set_stream(handle, raw)) }?)?;
        Ok(blas)
    }

    /// Queues `c = a * b`, where `a` is `m` by `k`, `b` is `k` by `n`, and all are stored by rows.
    pub fn multiply(
        &self,
        [m, k, n]: [usize; 3],
        a: &Buffer<f32>,
        b: &Buffer<f32>,
        c: &mut Buffer<f32>,
    ) -> Result<()> {
        // cuBLAS sees only addresses, so nothing else would notice a matrix that is too short.
        for (name, len, rows, columns) in
            [("a", a.len(), m, k), ("b", b.len(), k, n), ("c", c.len(), m, n)]
        {
            let fits = rows.checked_mul(columns) == Some(len);
            ensure!(fits, "`{name}` has {len} elements, so it is not {rows} by {columns}");
        }
        let (m, k, n) = (c_int::try_from(m)?, c_int::try_from(k)?, c_int::try_from(n)?);

        let loans = [Loan::read(a), Loan::read(b), Loan::write(c)];
        // SAFETY: cuBLAS must stay inside the loans, and the lengths match the shapes. It must write
        // only what is lent for that, and `c` is its only output. Its work must be on this stream,
        // which `new` gave to the handle.
        let status = unsafe {
            self.stream.lend(loans, |_, [a, b, c]| {
                let (a, b, c) = (a as *const f32, b as *const f32, c as *mut f32);
                // cuBLAS stores by columns, so it sees each matrix transposed. Ask for cᵀ = bᵀ aᵀ.
                (self.sgemm)(self.handle, AS_IS, AS_IS, n, m, k, &1.0, b, n, a, k, &0.0, c, n)
            })
        }?;
        check("cublasSgemm", status)
    }
}

impl Drop for Blas<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle must not be used again, and this is its only owner. The call touches
        // no buffer, and waits for cuBLAS's queued work by itself.
        _ = unsafe { self.stream.lend([], |_, []| (self.destroy)(self.handle)) };
    }
}

fn check(function: &str, status: Status) -> Result<()> {
    ensure!(status == 0, "{function} failed with cublasStatus_t {status}");
    Ok(())
}
