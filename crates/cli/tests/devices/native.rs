//! Builds the C++ in native/ against the very ggml source and libraries that the program is built from.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const OURS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/devices/native");
const MODULE_ENTRY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ggml-sys/modules/module.cpp");

pub fn ggml(path: &str) -> PathBuf {
    Path::new(ggml_sys::SOURCE).join(path)
}

pub fn metal(file: &str) -> PathBuf {
    ggml("src/ggml-metal").join(file)
}

pub fn includes() -> [String; 3] {
    ["include", "src", "src/ggml-metal"].map(|folder| format!("-I{}", ggml(folder).display()))
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout
}

/// From the start of `first` to the end of the function that `last` begins.
fn functions(file: &str, first: &str, last: &str) -> String {
    let source = fs::read_to_string(metal(file)).unwrap();
    let rest = &source[source.find(first).unwrap()..];
    let last = rest.find(last).unwrap();
    rest[..last + rest[last..].find("\n}\n").unwrap() + 3].into()
}

/// The kernels of every embedded shader, at the oldest shader language that a Mac of ours may have.
fn kernel_names(folder: &Path) -> Vec<String> {
    fs::write(folder.join("metal_stdlib"), "").unwrap();
    let listed = fs::read_to_string(metal("CMakeLists.txt")).unwrap();
    let shaders = listed.lines().map(str::trim).filter(|line| line.starts_with("kernels/") && line.ends_with(".metal"));
    let mut preprocess = Command::new("c++");
    preprocess.args(["-E", "-P", "-x", "c++", "-D__METAL_VERSION__=300", "-DGGML_METAL_HAS_BF16", "-I"]).arg(folder);
    let source = output_of(preprocess.args(includes()).args(shaders.filter(|line| !line.contains('$')).map(metal)));
    // A template is a kernel only under the names that it is given.
    let instances =
        source.split("host_name(").skip(1).map(|rest| rest[..rest.find(')').unwrap()].replace(['"', ' '], ""));
    let plain = source
        .split(['}', ';'])
        .filter(|item| !item.contains("template"))
        .filter_map(|item| Some(item.split_once("kernel void ")?.1.split_once('(')?.0.trim().to_owned()));
    instances.chain(plain).collect()
}

fn build(folder: &Path) {
    let names: String = kernel_names(folder).iter().map(|name| format!("{name:?},\n")).collect();
    let supports = functions(
        "ggml-metal-device.m",
        "static bool ggml_metal_supports_mul_mat_op",
        "bool ggml_metal_device_supports_op",
    );
    let pad = functions("kernels/misc.metal", "static inline int32_t wrap_around", "kernel void kernel_pad_f32");
    for (name, text) in [("kernels.inc", names), ("supports_op.inc", supports), ("pad.inc", pad)] {
        fs::write(folder.join(name), text).unwrap();
    }
    let compiler = || {
        let mut compiler = Command::new("c++");
        compiler.current_dir(folder).args(["-std=c++17", "-w", "-fPIC", "-pthread", "-I."]).args(includes());
        compiler
    };
    let host = ["common", "device", "fusion", "ops", "tuning"].map(|name| metal(&format!("ggml-metal-{name}.cpp")));
    output_of(compiler().args(["-r", "-nostdlib", "-o", "metal.o", &format!("{OURS}/metal_host.cpp")]).args(host));
    let libraries = ["cpu", "base"].map(|name| ggml(&format!("../../lib/libggml-{name}.a")));
    let module = ["-shared", "-Wl,--no-undefined", "-o", "test_gpu.so", &format!("{OURS}/test_gpu.cpp"), MODULE_ENTRY];
    for arguments in [&module[..], &["-o", "pad_check", &format!("{OURS}/pad_check.cpp")]] {
        output_of(compiler().args(arguments).arg("metal.o").args(&libraries));
    }
}

/// A folder with test_gpu.so and pad_check, which is kept until a source changes.
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    let folders = [OURS.into(), metal(""), metal("kernels"), ggml("../../lib")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    for file in files.chain([MODULE_ENTRY.into()]) {
        (fs::metadata(&file).unwrap().modified().unwrap(), file, include_str!("native.rs")).hash(&mut hasher);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("devices-{:x}", hasher.finish()));
    if !folder.join("pad_check").exists() {
        fs::create_dir_all(&folder).unwrap();
        build(&folder);
    }
    folder
});
