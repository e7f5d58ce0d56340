//! Gives each stage the best device that has passed the self-check, whose findings are kept until something changes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cosyvoice::{Cancel, DeviceChoice, DeviceError, Options, Stage};

use super::child::{Verdict, is_served};
use super::supervisor::Findings;
use crate::models::Model;
use crate::{Home, Result, files};

/// Rewritten when a driver is installed. Asking the driver itself would start it, which is what may crash.
const DRIVER_FILES: [&str; 3] = [
    "/etc/ld.so.cache",
    "/System/Library/CoreServices/SystemVersion.plist",
    r"C:\Windows\System32\DriverStore\FileRepository",
];
const DRIVER_TEXTS: [&str; 3] =
    ["/proc/driver/nvidia/version", "/proc/sys/kernel/osrelease", "/sys/class/drm/renderD128/device/device"];
const DRIVER_VARIABLES: [&str; 3] = ["CUDA_VISIBLE_DEVICES", "GGML_VK_VISIBLE_DEVICES", "LD_LIBRARY_PATH"];

/// A device for each stage, or `None` if there is nothing to decide.
pub(crate) fn placement(home: &Home, model: &Model, options: &Options) -> Result<Option<[DeviceChoice; 3]>> {
    let kinds = options.device.installed_gpus();
    if options.placement.is_some() || kinds.is_empty() || !is_served() {
        return Ok(options.placement);
    }
    let (mut placed, mut causes) = ([None; 3], [const { None }; 3]);
    for kind in kinds {
        let saved =
            fs::read(record(home, model, options, kind)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let findings = complete(saved.unwrap_or_default(), home, model, options, kind, &Cancel::default())?;
        if let Some(cause) = findings.absence.filter(|_| options.device == kind) {
            return Err(cosyvoice::Error::from(DeviceError::NoDevice { kind: kind.to_string(), cause }).into());
        }
        for (stage, verdict) in findings.verdicts.into_iter().enumerate() {
            match verdict {
                Some(Verdict::Works(_)) => placed[stage] = placed[stage].or(Some(kind)),
                Some(Verdict::Fails(cause) | Verdict::Postponed(cause)) => causes[stage] = Some(cause),
                None => {}
            }
        }
        if !placed.contains(&None) {
            break;
        }
    }
    for stage in Stage::ALL.into_iter().filter(|&stage| placed[stage as usize].is_none()) {
        causes[stage as usize].iter().for_each(|cause| (options.notify)(&stage.notice(cause)));
    }
    Ok(Some(placed.map(|kind| kind.unwrap_or(DeviceChoice::Cpu))))
}

/// Tries what `findings` lack, and keeps those that will still hold next time.
pub(super) fn complete(
    mut findings: Findings,
    home: &Home,
    model: &Model,
    options: &Options,
    kind: DeviceChoice,
    cancel: &Cancel,
) -> Result<Findings> {
    if !findings.untried().is_empty() {
        findings.complete(home, model, options, kind, cancel)?;
        let verdicts =
            findings.verdicts.clone().map(|verdict| verdict.filter(|it| !matches!(it, Verdict::Postponed(_))));
        let lasting = serde_json::json!(Findings { verdicts, ..findings.clone() });
        // If it cannot be kept, the check only runs again.
        let _ = files::write(&record(home, model, options, kind), lasting.to_string().as_bytes());
    }
    Ok(findings)
}

/// Named for the program, the module, the driver and the weights.
fn record(home: &Home, model: &Model, options: &Options, kind: DeviceChoice) -> PathBuf {
    let stamp = |path: &Path| fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
    let identity = (
        [env::current_exe().ok(), kind.module()].map(|path| stamp(&path?)),
        DRIVER_FILES.map(|path| stamp(path.as_ref())),
        DRIVER_TEXTS.map(|path| fs::read_to_string(path).ok()),
        DRIVER_VARIABLES.map(env::var_os),
        (model.files.fingerprint(), options.precision),
    );
    let hash = blake3::hash(format!("{identity:?}").as_bytes()).to_hex();
    home.cache().join("devices").join(format!("{kind}-{}.json", &hash[..32]))
}
