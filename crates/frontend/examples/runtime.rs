//! Writes ONNX Runtime and its licences to a folder, for a package to ship.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("expected a folder")?;
    cosy_frontend::unpack_runtime(Path::new(&folder))?;
    Ok(())
}
