//! One layer of a neural network: our kernel, cuBLAS's matrix product, and our kernel again.

mod blas;

use anyhow::{Result, bail};
use blas::Blas;
use cuferry::{Buffer, Error, Module, Stream};

// No two are equal, so a mix-up of rows and columns cannot pass.
const VOCABULARY: usize = 1000;
const TOKENS: usize = 300;
const INPUTS: usize = 128;
const OUTPUTS: usize = 200;

struct Layer {
    table: Buffer<f32>,
    weights: Buffer<f32>,
    bias: Buffer<f32>,
}

impl Layer {
    /// Queues all three steps. The host waits for none of them.
    fn forward(
        &self,
        stream: &Stream,
        module: &Module,
        blas: &Blas,
        tokens: &[u32],
    ) -> Result<Buffer<f32>> {
        let tokens = stream.upload(tokens)?;
        let mut inputs = stream.zeros(tokens.len() * INPUTS)?;
        let mut outputs = stream.zeros(tokens.len() * OUTPUTS)?;

        module.kernel(gpu::embed)?.launch(stream, (&self.table, INPUTS, &tokens, &mut inputs))?;
        blas.multiply([tokens.len(), INPUTS, OUTPUTS], &inputs, &self.weights, &mut outputs)?;
        module.kernel(gpu::bias_and_relu)?.launch(stream, (&self.bias, &mut outputs))?;
        Ok(outputs)
    }
}

fn forward_on_host(table: &[f32], weights: &[f32], bias: &[f32], tokens: &[u32]) -> Vec<f32> {
    let mut outputs = Vec::new();
    for &token in tokens {
        let row = &table[token as usize * INPUTS..][..INPUTS];
        for (column, bias) in bias.iter().enumerate() {
            let sum: f32 = (0..INPUTS).map(|i| row[i] * weights[i * OUTPUTS + column]).sum();
            outputs.push((sum + bias).max(0.0));
        }
    }
    outputs
}

/// Scrambled whole numbers from -8 to 7. Their sums are exact, in whatever order cuBLAS adds.
fn small_integers(len: usize, seed: u32) -> Vec<f32> {
    let mut state = seed;
    let next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 28) as f32 - 8.0
    };
    (0..len).map(next).collect()
}

fn main() -> Result<()> {
    let device = interop::open_gpu(0)?;
    println!("device: {}", device.info());
    let (module, stream) = (device.load(&interop::MODULE)?, device.stream()?);
    let blas = Blas::new(&stream)?;

    let table = small_integers(VOCABULARY * INPUTS, 1);
    let weights = small_integers(INPUTS * OUTPUTS, 2);
    let bias = small_integers(OUTPUTS, 3);
    let layer = Layer {
        table: stream.upload(&table)?,
        weights: stream.upload(&weights)?,
        bias: stream.upload(&bias)?,
    };
    let tokens: Vec<u32> = (0..TOKENS).map(|i| (i * 37 % VOCABULARY) as u32).collect();
    let expected = forward_on_host(&table, &weights, &bias, &tokens);

    let outputs = layer.forward(&stream, &module, &blas, &tokens)?;
    interop::verify("kernel, cuBLAS, kernel", &stream.download(&outputs)?, &expected)?;

    // A token past the table's end makes the first kernel panic. cuBLAS knows nothing of that, but
    // the loans say what it read and wrote, so the failure follows the data through it.
    let mut bad_tokens = tokens.clone();
    bad_tokens[TOKENS / 2] = VOCABULARY as u32;
    let outputs = layer.forward(&stream, &module, &blas, &bad_tokens)?;
    match stream.download(&outputs) {
        Err(Error::KernelPanic(panic)) if &*panic.launch.kernel == "embed" => {
            println!("with a bad token, reading the last result gives the first panic:\n{panic}");
        }
        Err(other) => bail!("expected the panic of `embed`, and got: {other}"),
        Ok(_) => bail!("the panic of `embed` was lost"),
    }

    let outputs = layer.forward(&stream, &module, &blas, &tokens)?;
    interop::verify("after the panic", &stream.download(&outputs)?, &expected)
}
