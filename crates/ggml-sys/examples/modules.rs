//! Builds loadable back ends into a folder. Further arguments that start with `-D` go to CMake.
//!
//! ```text
//! cargo run -p ggml-sys --example modules -- FOLDER [cpu] [cuda] [vulkan] [-DNAME=VALUE]...
//! ```

use std::error::Error;
use std::path::{self, Path};
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let usage = "expected a folder, and then some of cpu, cuda and vulkan";
    let folder = path::absolute(arguments.next().ok_or(usage)?)?;
    let (definitions, modules): (Vec<_>, Vec<_>) = arguments.partition(|argument| argument.starts_with("-D"));
    if modules.is_empty() || modules.iter().any(|module| !["cpu", "cuda", "vulkan"].contains(&module.as_str())) {
        return Err(usage.into());
    }

    let build = Path::new(ggml_sys::SOURCE).with_file_name("modules");
    let jobs = std::thread::available_parallelism()?.to_string();
    run(Command::new("cmake")
        .args(["-S", concat!(env!("CARGO_MANIFEST_DIR"), "/modules"), "-DCMAKE_BUILD_TYPE=Release"])
        .args([format!("-DGGML_SOURCE={}", ggml_sys::SOURCE), format!("-DMODULES={}", modules.join(";"))])
        .args(definitions)
        .arg("-B")
        .arg(&build))?;
    run(Command::new("cmake").arg("--build").arg(&build).args(["--config", "Release", "--parallel", &jobs]))?;
    run(Command::new("cmake").arg("--install").arg(&build).args(["--config", "Release", "--prefix"]).arg(folder))
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
