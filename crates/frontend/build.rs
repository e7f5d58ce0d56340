//! Takes ONNX Runtime and its licences out of Microsoft's wheel, still compressed, for the crate to embed.
//!
//! For a build with no network, set `COSY_ONNXRUNTIME_WHEEL` to a copy of the wheel.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VERSION: &str = "1.31.1";
const WHEEL_VARIABLE: &str = "COSY_ONNXRUNTIME_WHEEL";

struct Wheel {
    os: &'static str,
    arch: &'static str,
    platform: &'static str,
    folder: &'static str,
    sha256: &'static str,
}

const WHEELS: [Wheel; 4] = [
    Wheel {
        os: "linux",
        arch: "x86_64",
        platform: "manylinux_2_28_x86_64",
        folder: "eb/27/c6a823bac55b2977bea2027c3ec9393a2c1002cb9a09eb40354563e02730",
        sha256: "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536",
    },
    Wheel {
        os: "linux",
        arch: "aarch64",
        platform: "manylinux_2_28_aarch64",
        folder: "ba/e4/1ed1a7a5f4702d899091fa2b976d377995250c307326ec8dc9ae6378aa13",
        sha256: "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc",
    },
    Wheel {
        os: "macos",
        arch: "aarch64",
        platform: "macosx_14_0_arm64",
        folder: "0e/f7/cecc0efeeea83bff2f7789ae1b80f27fa0f0210d6d9d66d1f0031a6b5e47",
        sha256: "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c",
    },
    Wheel {
        os: "windows",
        arch: "x86_64",
        platform: "win_amd64",
        folder: "45/b2/793b4051d8dc6acb379ead9b72050f0ffa283ca49a6904add2e218b83e2e",
        sha256: "ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130",
    },
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={WHEEL_VARIABLE}");
    println!("cargo::rustc-env=ONNXRUNTIME_VERSION={VERSION}");
    if let Err(error) = pack_runtime() {
        println!("cargo::error={error}");
    }
}

fn pack_runtime() -> Result<()> {
    let (os, arch) = (env::var("CARGO_CFG_TARGET_OS")?, env::var("CARGO_CFG_TARGET_ARCH")?);
    let (name_in_wheel, library) = match os.as_str() {
        "macos" => (format!("libonnxruntime.{VERSION}.dylib"), "libonnxruntime.dylib"),
        "windows" => ("onnxruntime.dll".to_owned(), "onnxruntime.dll"),
        _ => (format!("libonnxruntime.so.{VERSION}"), "libonnxruntime.so"),
    };
    println!("cargo::rustc-env=ONNXRUNTIME_LIBRARY={library}");

    let mut packed = zip::ZipWriter::new(fs::File::create(Path::new(&env::var("OUT_DIR")?).join("onnxruntime.zip"))?);
    if let Some(wheel) = WHEELS.iter().find(|wheel| wheel.os == os && wheel.arch == arch) {
        let mut archive = zip::ZipArchive::new(Cursor::new(wheel.obtain()?))?;
        let notices = "ThirdPartyNotices.txt";
        for (from, to) in [("LICENSE", "LICENSE"), (notices, notices), (&format!("capi/{name_in_wheel}"), library)] {
            let index = archive.index_for_name(&format!("onnxruntime/{from}")).ok_or("the wheel lacks a file")?;
            packed.raw_copy_file_rename(archive.by_index_raw(index)?, to)?;
        }
    } else {
        println!("cargo::warning=ONNX Runtime has no wheel for {os} on {arch}; cloning needs {library} beside cosy");
    }
    packed.finish()?;
    Ok(())
}

impl Wheel {
    fn obtain(&self) -> Result<Vec<u8>> {
        let name = format!("onnxruntime-{VERSION}-cp312-cp312-{}.whl", self.platform);
        let url = format!("https://files.pythonhosted.org/packages/{}/{name}", self.folder);
        if let Some(path) = env::var_os(WHEEL_VARIABLE).map(PathBuf::from) {
            return self
                .read(&path)
                .map_err(|cause| format!("{} is not a copy of {url}: {cause}", path.display()).into());
        }
        let cache = dirs::cache_dir().unwrap_or_else(env::temp_dir).join("cosy/build");
        if let Ok(bytes) = self.read(&cache.join(&name)) {
            return Ok(bytes);
        }
        let attempt = || self.checked(download(&url)?);
        let bytes = attempt()
            .or_else(|_| attempt())
            .map_err(|cause| format!("cannot download {url} ({cause}); set {WHEEL_VARIABLE} to a copy of it"))?;
        // The cache only saves time, and a torn copy fails its hash.
        let _ = fs::create_dir_all(&cache).and_then(|()| fs::write(cache.join(&name), &bytes));
        Ok(bytes)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.checked(fs::read(path)?)
    }

    fn checked(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if hex::encode(Sha256::digest(&bytes)) == self.sha256 { Ok(bytes) } else { Err("its SHA-256 differs".into()) }
    }
}

fn download(url: &str) -> Result<Vec<u8>> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which public, hash-checked files do not need")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let request = ureq::get(url)
        .config()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_per_read(Some(Duration::from_secs(120)))
        .build();
    Ok(request.call()?.body_mut().with_config().limit(100 << 20).read_to_vec()?)
}
