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
    let installed = cmake::Config::new(&project)
        .profile("Release")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("GGML_OPENMP", "OFF")
        .define("GGML_BLAS", "OFF")
        .define("GGML_CCACHE", "OFF")
        .define("GGML_LLAMAFILE", "ON")
        .define("GGML_METAL", if macos { "ON" } else { "OFF" })
        .build();

    compile_layout_probe(&ggml.join("include"));
    link(&installed.join("lib"), macos)
}

fn compile_layout_probe(include: &Path) {
    cc::Build::new().file("build/layout.c").include(include).compile("ggml-layout");
}

fn link(libraries: &Path, macos: bool) -> Result<()> {
    println!("cargo::rustc-link-search=native={}", libraries.display());
    for library in ["ggml", "ggml-cpu"].into_iter().chain(macos.then_some("ggml-metal")).chain(["ggml-base"]) {
        println!("cargo::rustc-link-lib=static={library}");
    }
    if macos {
        println!("cargo::rustc-link-lib=c++");
        for framework in ["Accelerate", "Foundation", "Metal", "MetalKit"] {
            println!("cargo::rustc-link-lib=framework={framework}");
        }
    } else if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        println!("cargo::rustc-link-lib=advapi32");
    } else {
        println!("cargo::rustc-link-lib=stdc++");
    }
    Ok(())
}
