use particles_gpu::{Energy, Particle, step};

fn main() -> cuferry::Result<()> {
    let device = cuferry::Device::open(cuferry::DeviceChoice::from_env()?)?;
    let (stream, gpu) =
        (device.stream()?, device.load(&cuferry::include_module!("particles_gpu"))?);
    let mut particles = stream.upload(&Vec::from_iter((0..100_000).map(Particle::new)))?;
    for _ in 0..100 {
        gpu.kernel(step)?.launch(&stream, (&mut particles, 0.01))?;
    }
    let energy = cuferry_algorithms::reduce::<Energy>(&stream, &gpu, &particles)?;
    println!("total energy: {energy:.2}");
    Ok(())
}
