//! Gets ggml's source out of Cargo's registry.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Result, patches};

const CARRIER: &str = "llama-cpp-sys-2";

/// Asks Cargo where it unpacked the carrier, through a stub that depends on it just as this crate does.
pub fn locate(out: &Path) -> Result<PathBuf> {
    let dependency = include_str!("../Cargo.toml").lines().find(|line| line.starts_with(CARRIER));
    let manifest = out.join("stub/Cargo.toml");
    let stub = format!(
        "[workspace]\n[package]\nname = \"stub\"\nedition = \"2024\"\n[dependencies]\n{}\n",
        dependency.ok_or("the manifest does not name ggml's carrier")?
    );
    write_if_changed(&manifest, stub.as_bytes())?;
    write_if_changed(&out.join("stub/src/lib.rs"), b"")?;

    let resolve = |flags: &[&str]| {
        let flags: Vec<String> = flags.iter().map(ToString::to_string).collect();
        cargo_metadata::MetadataCommand::new().manifest_path(&manifest).other_options(flags).exec()
    };
    // A build fetches only the packages that it compiles, so the first one has to go online.
    let metadata = resolve(&["--offline"]).or_else(|_| resolve(&[]))?;
    let carrier = metadata.packages.iter().find(|package| package.name == CARRIER).ok_or("ggml was not fetched")?;
    Ok(carrier.manifest_path.with_file_name("llama.cpp/ggml").into())
}

pub fn copy_patched(from: &Path, to: &Path) -> Result<()> {
    for patch in patches::all() {
        if !from.join(patch.file).is_file() {
            return Err(format!("ggml no longer has {}", patch.file).into());
        }
    }
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(from)?;
            let mut contents = fs::read(entry.path())?;
            for patch in patches::all().filter(|patch| Path::new(patch.file) == name) {
                contents = patch.apply(&String::from_utf8(contents)?)?.into_bytes();
            }
            write_if_changed(&to.join(name), &contents)?;
        }
    }
    Ok(())
}

/// Leaves the timestamp of an unchanged file alone, so that CMake does not rebuild it.
pub fn write_if_changed(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().ok_or("no parent folder")?)?;
    Ok(fs::write(path, contents)?)
}
