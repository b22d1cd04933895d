//! `cudaMemcpyToSymbol` finds a symbol through a table that the runtime keeps for each loaded module.
//! Whatever is not in that table is an "invalid device symbol".

use anyhow::Result;
use cuferry_device::address_space;

use super::{does_not_compile, part, refused, verified};
use host::target::Workbench;

/// Declared in this crate, which is never compiled to PTX.
#[address_space(constant)]
static STRAY: f32 = 0.0;

pub fn run(Workbench { device, module, stream }: &mut Workbench) -> Result<()> {
    part("Misspell the symbol", "a compile error, too")?;
    does_not_compile!("misspelt_symbol")?;

    part("Misspell it in a string", "cudaErrorInvalidSymbol, at run time")?;
    let by_name = device.load_ptx("gpu", kernels::MODULE.ptx())?;
    refused(by_name.symbol::<[f32; gpu::TABLE_LEN]>("TABEL"))?;

    part("Name a local variable", "a compile error, too")?;
    does_not_compile!("local_as_symbol")?;

    part("Use a symbol of a module that is not loaded", "an error that names neither")?;
    refused(module.symbol(&STRAY))?;

    part("Do it right: write 1,024 floats, read them in a kernel, copy them back", "works")?;
    let table: [f32; gpu::TABLE_LEN] = std::array::from_fn(|i| (i as f32).sqrt());
    module.symbol(&gpu::TABLE)?.write(stream, &table)?;
    let mut seen = stream.zeros(table.len())?;
    module.kernel(gpu::read_table)?.launch(stream, (&mut seen,))?;
    let seen = stream.download(&seen)?;

    verified("the first three", &seen[..3], &table[..3])?;
    let same_bits =
        seen.iter().zip(table).filter(|(seen, written)| seen.to_bits() == written.to_bits());
    verified("floats that came back bit for bit", same_bits.count(), 1024)
}
