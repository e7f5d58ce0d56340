//! Finding, unpacking and starting ONNX Runtime.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs};

use ort::environment::Environment;
use ort::logging::LogLevel;

use crate::{Error, Result};

pub(crate) const LIBRARY: &str = env!("ONNXRUNTIME_LIBRARY");
const PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/onnxruntime.zip"));
const TELEMETRY_SWITCH: &str = "ORT_DISABLE_TELEMETRY";

/// Where an archive, a macOS bundle and a Linux package keep the library, relative to the executable.
const SHIPPED_FOLDERS: [&str; 3] = [".", "../Frameworks", "../lib/cosy"];

static CACHE_DIR: OnceLock<PathBuf> = OnceLock::new();

/// Chooses the folder that ONNX Runtime is unpacked under, in place of the platform's cache. The first call counts.
pub fn set_cache_dir(folder: PathBuf) {
    let _ = CACHE_DIR.set(folder);
}

/// Sets the environment variable that stops ONNX Runtime from reporting to Microsoft as it loads.
///
/// Loading does this too, but a program should call it first thing in `main`, before it has other threads.
#[allow(unsafe_code)]
pub fn disable_telemetry() {
    if env::var_os(TELEMETRY_SWITCH).is_none_or(|value| value != "1") {
        // SAFETY: the only hazard is C code reading the environment on another thread, which a call from `main`
        // rules out. The library has no other switch that acts before it is loaded.
        unsafe { env::set_var(TELEMETRY_SWITCH, "1") };
    }
}

/// Writes ONNX Runtime and its licences to `folder`, unless they are there, and returns the library's path.
pub fn unpack_runtime(folder: &Path) -> Result<PathBuf> {
    unpack(folder).map_err(|cause| Error::Unpack { folder: folder.to_owned(), cause })?;
    Ok(folder.join(LIBRARY))
}

fn unpack(folder: &Path) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(PACKED))?;
    for index in 0..archive.len() {
        let mut packed = archive.by_index(index)?;
        let path = folder.join(packed.enclosed_name().ok_or(io::ErrorKind::InvalidData)?);
        let size = packed.size();
        let is_whole = || fs::metadata(&path).is_ok_and(|found| found.len() == size);
        if is_whole() {
            continue;
        }
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
        io::copy(&mut packed, file.as_file_mut())?;
        file.as_file().sync_all()?;
        // Windows refuses to replace a library that a faster process has already loaded.
        if let Err(failed) = file.persist(&path)
            && !is_whole()
        {
            return Err(failed.error);
        }
    }
    Ok(())
}

/// A signed app may load only libraries signed with it, so a shipped copy comes first.
fn locate() -> Result<PathBuf> {
    let executable = env::current_exe().unwrap_or_default();
    // macOS names the link that the program was started through.
    #[cfg(target_os = "macos")]
    let executable = executable.canonicalize().unwrap_or(executable);
    let mut shipped =
        executable.parent().into_iter().flat_map(|at| SHIPPED_FOLDERS.map(|to| at.join(to).join(LIBRARY)));
    if let Some(library) = shipped.find(|library| library.is_file()) {
        return Ok(library);
    }
    let cache = CACHE_DIR.get().cloned().or_else(|| Some(dirs::cache_dir()?.join("cosy")));
    let cache = cache.and_then(|cache| std::path::absolute(cache).ok());
    let cache = cache.ok_or_else(|| Error::Runtime("there is no cache folder to unpack it to".into()))?;
    unpack_runtime(&cache.join(format!("onnxruntime-{}-{}", env!("ONNXRUNTIME_VERSION"), env::consts::ARCH)))
}

/// The process's one environment, started on first use.
pub(crate) fn environment() -> Result<Environment> {
    static STARTED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = &*started {
        return Ok(environment.clone());
    }
    disable_telemetry();
    let builder = ort::init_from(locate()?).map_err(|cause| Error::Runtime(cause.to_string()))?;
    let environment = builder.with_telemetry(false).build().map_err(|cause| Error::Runtime(cause.to_string()))?;
    // Its failures come back as errors; its log would only repeat them on stderr.
    environment.set_log_level(LogLevel::Fatal);
    Ok(started.insert(environment).clone())
}
