//! The arguments with which clang compiles and links against a sysroot, and against nothing of this host's.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    formats::platform::{Cpu, Os},
    host::probe,
    recipe::plan::{Sysroot, TargetPlan},
};

pub(crate) struct CrossClang {
    pub sysroot: Sysroot,
    pub llvm_bin: Utf8PathBuf,
    pub root: Utf8PathBuf,
    /// GCC's start-up files, runtime and C++ library, as in `gcc/x86_64-conda-linux-gnu/11.4.0`.
    pub gcc: Utf8PathBuf,
    /// The name of `gcc`'s parent.
    gcc_triple: String,
}

impl CrossClang {
    /// The sysroot must be installed.
    pub fn new(sysroot: Sysroot, llvm_bin: &Utf8Path) -> Result<Self> {
        let root = super::folder(&sysroot)?;
        let only_child = |folder: &Utf8Path| {
            let damaged = || format!("the sysroot `{root}` is damaged; delete it, and it will be installed again");
            probe::children(folder, "").pop().with_context(damaged)
        };
        let of_triple = only_child(&root.join("gcc"))?;
        let gcc_triple = of_triple.file_name().unwrap_or_default().to_owned();
        Ok(Self { sysroot, llvm_bin: llvm_bin.to_owned(), gcc: only_child(&of_triple)?, gcc_triple, root })
    }

    /// `None` unless the target's toolchain is generated.
    pub fn of(target: &TargetPlan) -> Result<Option<Self>> {
        let Some(sysroot) = target.sysroot else { return Ok(None) };
        let llvm_bin = target.llvm_bin.as_deref().context("LLVM is not installed; run `slipway setup`")?;
        Self::new(sysroot, llvm_bin).map(Some)
    }

    pub fn program(&self) -> Utf8PathBuf {
        self.llvm_bin.join("clang")
    }

    pub fn triple(&self) -> &'static str {
        match (self.sysroot.os, self.sysroot.cpu) {
            (Os::Windows, _) => "x86_64-w64-windows-gnu",
            (_, Cpu::Arm64) => "aarch64-unknown-linux-gnu",
            _ => "x86_64-unknown-linux-gnu",
        }
    }

    /// For every compile and link.
    fn system_args(&self) -> Vec<String> {
        let mut args = vec!["--no-default-config".to_owned(), format!("--target={}", self.triple())];
        match self.sysroot.os {
            Os::Windows => args.push(format!("--sysroot={}", self.root.join("usr"))),
            _ => args.extend([format!("--sysroot={}", self.root), format!("--gcc-install-dir={}", self.gcc)]),
        }
        args
    }

    pub fn compile_args(&self) -> Vec<String> {
        let mut args = self.system_args();
        // GCC built the C++ library, and on Windows its thread-local variables are emulated.
        args.push(if self.sysroot.os == Os::Windows { "-femulated-tls" } else { "-fPIC" }.to_owned());
        args
    }

    /// For C++, after [`Self::compile_args`].
    pub fn cxx_args(&self) -> Vec<String> {
        let headers = self.gcc.join("include").join("c++");
        let folders = [headers.clone(), headers.join(&self.gcc_triple), headers.join("backward")];
        folders.iter().map(|folder| format!("-stdlib++-isystem{folder}")).collect()
    }

    pub fn link_args(&self) -> Vec<String> {
        let mut args = self.system_args();
        args.push(format!("--ld-path={}", self.llvm_bin.join("ld.lld")));
        args.push("-fuse-ld=lld".to_owned());
        if self.sysroot.os == Os::Windows {
            args.extend([format!("-B{}", self.gcc), format!("-L{}", self.gcc)]);
            args.extend(["-static", "-Wl,--no-insert-timestamp"].map(str::to_owned));
        }
        args
    }

    /// The libraries that any C++ code may need. They end the link.
    pub fn runtime_libraries(&self) -> &'static [&'static str] {
        match self.sysroot.os {
            Os::Windows => &["-lstdc++", "-lpthread"],
            // The C++ library refers to threads only weakly, so --as-needed would drop libpthread.
            _ => &["-lpthread", "-Wl,--as-needed", "-lstdc++", "-lm", "-ldl", "-lrt", "-Wl,--exclude-libs,libstdc++.a"],
        }
    }
}
