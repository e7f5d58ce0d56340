//! Finds ggml's source in a registry package, patches a copy, and builds it with CMake.

mod patches;
mod source;

use std::env;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

// ggml only configures as a subdirectory: its stand-alone build wants files that the package leaves out.
const PARENT_PROJECT: &str = "cmake_minimum_required(VERSION 3.14)\nproject(cosy C CXX)\nadd_subdirectory(ggml)\n";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let project = out.join("source");
    let ggml = project.join("ggml");
    source::copy_patched(&source::locate(&out)?, &ggml)?;
    source::write_if_changed(&project.join("CMakeLists.txt"), PARENT_PROJECT.as_bytes())?;

    let macos = env::var("CARGO_CFG_TARGET_OS")? == "macos";
    let msvc = env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
    let mut config = cmake::Config::new(&project);
    if msvc {
        // The cmake crate replaces CMake's flags for MSVC, losing both optimisation and unwinding.
        config.define("CMAKE_C_FLAGS_RELEASE", "/O2 /Ob2 /DNDEBUG");
        config.define("CMAKE_CXX_FLAGS_RELEASE", "/O2 /Ob2 /DNDEBUG /EHs");
    }
    let installed = configure_cpu(&mut config)?
        .profile("Release")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("GGML_OPENMP", "OFF")
        .define("GGML_BLAS", "OFF")
        .define("GGML_CCACHE", "OFF")
        .define("GGML_LLAMAFILE", "ON")
        .define("GGML_METAL", if macos { "ON" } else { "OFF" })
        .define("GGML_METAL_EMBED_LIBRARY", "ON")
        .build();

    compile_our_sources(&ggml.join("include"));
    println!("cargo::rustc-env=COSY_GGML_SOURCE={}", ggml.display());
    println!("cargo::metadata=source={}", ggml.display());
    link(&installed.join("lib"), macos, msvc)
}

/// For this machine, or with `COSY_PORTABLE=1` for any of its architecture. Modules then cover newer processors.
fn configure_cpu(config: &mut cmake::Config) -> Result<&mut cmake::Config> {
    println!("cargo::rerun-if-env-changed=COSY_PORTABLE");
    let is_portable =
        env::var("COSY_PORTABLE").is_ok_and(|value| value == "1") || env::var("HOST")? != env::var("TARGET")?;
    config.define("GGML_NATIVE", if is_portable { "OFF" } else { "ON" });
    for extension in ["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C"] {
        config.define(format!("GGML_{extension}"), "OFF");
    }
    Ok(config)
}

fn compile_our_sources(include: &Path) {
    cc::Build::new().file("build/layout.c").include(include).compile("ggml-layout");
    // MSVC otherwise takes it that no C function throws.
    let mut guard = cc::Build::new();
    guard.cpp(true).std("c++17").flag_if_supported("/EHs").file("build/guard.cpp").compile("ggml-guard");
}

fn link(libraries: &Path, macos: bool, msvc: bool) -> Result<()> {
    println!("cargo::rustc-link-search=native={}", libraries.display());
    for library in ["ggml-cpu"].into_iter().chain(macos.then_some("ggml-metal")).chain(["ggml-base"]) {
        println!("cargo::rustc-link-lib=static={library}");
    }
    if macos {
        println!("cargo::rustc-link-lib=c++");
        // Metal's `@available` checks call into clang's runtime, which rustc does not link.
        let runtime = cc::Build::new().get_compiler().to_command().arg("--print-runtime-dir").output()?;
        println!("cargo::rustc-link-search=native={}", String::from_utf8(runtime.stdout)?.trim());
        println!("cargo::rustc-link-lib=clang_rt.osx");
        for framework in ["Accelerate", "Foundation", "Metal", "MetalKit"] {
            println!("cargo::rustc-link-lib=framework={framework}");
        }
    } else if msvc {
        println!("cargo::rustc-link-lib=advapi32");
    } else {
        println!("cargo::rustc-link-lib=stdc++");
    }
    Ok(())
}
