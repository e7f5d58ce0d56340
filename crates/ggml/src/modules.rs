//! Finds each kind of device's backend: built in, or a module that is loaded when it is first asked for.

use std::env::consts::DLL_SUFFIX;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use ggml_sys::*;
use libloading::Library;

use crate::DeviceChoice;
use crate::guard::{log, watch};

/// Equal to `MODULE_VERSION` in ggml-sys/modules/module.cpp.
const MODULE_VERSION: c_int = 1;

/// One of ggml's devices, which live as long as the process.
#[derive(Clone, Copy)]
pub(crate) struct Handle(pub *mut ggml_backend_device);

unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

impl DeviceChoice {
    /// The kinds of GPU that this choice allows and that this installation has code for, best first.
    /// No driver is started to find that out.
    pub fn installed_gpus(self) -> Vec<Self> {
        let allowed =
            [Self::Metal, Self::Cuda, Self::Vulkan].into_iter().filter(|&kind| [kind, Self::Auto].contains(&self));
        allowed.filter(|kind| (cfg!(target_os = "macos") && *kind == Self::Metal) || kind.module().is_some()).collect()
    }

    /// The file that holds the backend for this kind of GPU, unless it is built in or absent.
    pub fn module(self) -> Option<PathBuf> {
        find(&self.to_string())
    }
}

/// Never the working directory, whose files the user may not have put there.
fn find(name: &str) -> Option<PathBuf> {
    let folders = match std::env::var_os("COSY_MODULES") {
        Some(folder) => vec![PathBuf::from(folder)],
        None => {
            let program = std::env::current_exe().ok()?;
            vec![program.parent()?.into(), program.parent()?.join("../lib/cosy")]
        }
    };
    let files = folders.iter().map(|folder| folder.join(format!("cosy-{name}{DLL_SUFFIX}")));
    files.into_iter().find(|file| file.is_absolute() && file.is_file())
}

/// The best device of a kind, or why there is none.
pub(crate) fn device(kind: DeviceChoice) -> Result<Handle, String> {
    static START: Once = Once::new();
    static FOUND: [OnceLock<Result<Handle, String>>; DeviceChoice::ALL.len()] = [const { OnceLock::new() }; _];
    START.call_once(|| unsafe {
        ggml_time_init();
        ggml_log_set(log, std::ptr::null_mut());
        ggml_set_abort_callback(cosy_abort_or_unwind);
    });
    let look = || match kind {
        DeviceChoice::Cpu => (cpu_modules().into_iter().filter_map(find).find_map(|file| load(&file).ok()))
            .map_or_else(|| best_of(|| unsafe { ggml_backend_cpu_reg() }), Ok),
        #[cfg(target_os = "macos")]
        DeviceChoice::Metal => best_of(|| unsafe { ggml_backend_metal_reg() }),
        _ => load(&kind.module().ok_or("this installation has no module for it")?),
    };
    FOUND[kind as usize].get_or_init(look).clone()
}

/// Those that this processor can run, best first.
fn cpu_modules() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        let avx2 = has!("avx2", "fma", "f16c", "bmi2");
        let avx512 = avx2 && has!("avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw");
        [avx512.then_some("avx512"), avx2.then_some("avx2")].into_iter().flatten().collect()
    }
    #[cfg(not(target_arch = "x86_64"))]
    Vec::new()
}

fn load(file: &Path) -> Result<Handle, String> {
    let unusable = |error| format!("{} does not load ({error})", file.display());
    // Never unloaded: its threads and exit handlers may outlive every device.
    let library = ManuallyDrop::new(unsafe { Library::new(file) }.map_err(unusable)?);
    let open = *unsafe { library.get::<cosy_module_open_t>(b"cosy_module_open") }.map_err(unusable)?;
    best_of(|| unsafe { open(MODULE_VERSION, log, cosy_abort_or_unwind) })
}

/// A separate card before an integrated one.
fn best_of(start: impl FnOnce() -> *mut ggml_backend_reg) -> Result<Handle, String> {
    let (best, logged) = watch(|| unsafe {
        let backend = Some(start()).filter(|backend| !backend.is_null())?;
        let devices = (0..ggml_backend_reg_dev_count(backend)).map(|index| ggml_backend_reg_dev_get(backend, index));
        devices.min_by_key(|&device| ggml_backend_dev_type(device) == GGML_BACKEND_DEVICE_TYPE_IGPU)
    });
    best.flatten().map(Handle).ok_or_else(|| logged.unwrap_or("its driver lists no card".into()))
}
