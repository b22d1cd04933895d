use cuferry::{Result, Stream};

fn run(stream: &Stream) -> Result<()> {
    stream.upload(&[String::new()]).map(drop)
}

fn main() {}
