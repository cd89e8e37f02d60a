//! Moves a library's debug information into a file of its own, right after it is built.

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use object::{Object, ReadCache};
use xshell::{Cmd, Shell};

use crate::{
    formats::{
        archive::{Content, Entries},
        binary::{self, Binary, Format},
        platform::{Os, Profile},
    },
    package,
    recipe::{
        matrix::LibraryKind,
        plan::{Plan, TargetPlan},
    },
    store::built::Built,
    util::files::{self, Scratch},
};

const STRIPPED_ADVICE: &str =
    "something strips it as it is linked, such as `--linkopt=-s`; undo that in `debug.symbols_flags`";

/// What splitting needs to know: the target, the tools, and the folders of its build.
pub struct SplitContext<'a> {
    pub plan: &'a Plan,
    pub target: &'a TargetPlan,
    /// Bazel's execution root, which still holds this invocation's object files.
    pub exec_root: &'a Utf8Path,
    /// Without it, LLVM's programs are sought on PATH.
    pub llvm_bin: Option<&'a Utf8Path>,
    /// Holds the library's writable copy, and gets its symbols.
    pub folder: &'a Utf8Path,
}

/// Gives `built` its symbols and, in a release, strips it.
///
/// Static code is left as it is: its debug information has to reach the link of the program that uses it.
pub fn split(built: Built, context: &SplitContext<'_>) -> Result<Built> {
    let name = built.file.file_name().unwrap_or_default();
    let symbols = match (context.target.libraries[built.library].built_kind(), context.target.os) {
        (LibraryKind::Shared | LibraryKind::Executable, Os::Windows) => {
            let advice = "its toolchain needs Bazel's `generate_pdb_file` feature";
            ensure!(built.symbols.is_some() || !context.is_release(), "Bazel made no PDB for `{name}`; {advice}");
            return Ok(built);
        }
        // An ELF library of the debug profile keeps its debug information inside.
        (_, Os::Linux | Os::Android) if !context.is_release() => Ok(None),
        (LibraryKind::Static, _) => Ok(None),
        (LibraryKind::Shared | LibraryKind::Executable, Os::Linux | Os::Android | Os::Macos | Os::Ios) => {
            context.split_file(&built.file, &context.folder.join(name))
        }
        (LibraryKind::Aar | LibraryKind::Framework, _) => context.split_members(&built.file),
    };
    let symbols = symbols.with_context(|| format!("cannot split the symbols off `{name}`"))?;
    Ok(Built { symbols, ..built })
}

impl SplitContext<'_> {
    fn is_release(&self) -> bool {
        self.plan.profile == Profile::Release
    }

    /// Splits each library inside a zip. Their symbols go into one folder.
    fn split_members(&self, zip: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
        let scratch = Scratch::within(self.folder)?;
        let folder = self.folder.join(format!("{}.symbols", zip.file_name().unwrap_or_default()));
        let entries = Entries::read(zip, &scratch.path().join("read"))?;
        let (mut repacked, mut has_symbols) = (Entries::new(), false);
        for (path, content) in entries.iter() {
            // Unpacked files are named by number, but dsymutil and the code signature both record the file's name.
            let file = path.under(&scratch.path().join("named"));
            let content = match content {
                Content::File(unpacked) => {
                    files::move_into_place(unpacked, &file)?;
                    let symbols = self.split_file(&file, &path.under(&folder)).context(path.clone())?;
                    has_symbols |= symbols.is_some();
                    Content::File(file)
                }
                other => other.clone(),
            };
            repacked.add(path.clone(), content)?;
        }
        if has_symbols && self.is_release() {
            package::write(&repacked, zip)?;
        }
        Ok(has_symbols.then_some(folder))
    }

    /// The symbols are named `stem` and an extension. `None` for a file that no loader opens.
    fn split_file(&self, file: &Utf8Path, stem: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
        let binary = binary::read(fs_err::File::open(file)?)?;
        let Some(binary) = binary.filter(|binary| binary.slices.iter().any(|slice| slice.kind.is_loaded())) else {
            return Ok(None);
        };
        fs_err::create_dir_all(stem.parent().unwrap_or(self.folder))?;
        match binary.format {
            Format::Elf => self.split_elf(file, &binary, stem).map(Some),
            Format::Macho | Format::MachoFat => self.split_macho(file, stem).map(Some),
            _ => Ok(None),
        }
    }

    fn split_elf(&self, file: &Utf8Path, binary: &Binary, stem: &Utf8Path) -> Result<Utf8PathBuf> {
        ensure!(has_line_tables(file)?, "it has no debug information: {STRIPPED_ADVICE}");
        ensure!(binary.slices[0].build_id.is_some(), "it has no build id; remove `--build-id=none` from its link");
        let symbols = Utf8PathBuf::from(format!("{stem}.debug"));
        let shell = Shell::new()?;
        run(self.tool(&shell, "llvm-objcopy").arg("--only-keep-debug").args([file, &symbols]))?;
        run(self.tool(&shell, "llvm-objcopy").arg("--strip-all").arg(file))?;
        Ok(symbols)
    }

    fn split_macho(&self, file: &Utf8Path, stem: &Utf8Path) -> Result<Utf8PathBuf> {
        let symbols = Utf8PathBuf::from(format!("{stem}.dSYM"));
        let shell = Shell::new()?;
        // The library names its object files by their paths from there.
        shell.change_dir(self.exec_root);
        let warnings = run(self.tool(&shell, "dsymutil").arg(file).arg("-o").arg(&symbols))?;
        if let Some(lost) = warnings.lines().find(|line| line.contains("unable to open object file")) {
            bail!("{lost}; link with `-Wl,-oso_prefix,.`");
        }
        // These name this machine's folders, and no debugger needs them.
        files::remove(&symbols.join("Contents/Resources/Relocations"))?;
        if self.is_release() {
            ensure!(!warnings.contains("no debug symbols"), "it has no debug information: {STRIPPED_ADVICE}");
            run(self.tool(&shell, "llvm-objcopy").args(["--strip-debug", "--discard-all"]).arg(file))?;
        }
        Ok(symbols)
    }

    fn tool<'s>(&self, shell: &'s Shell, name: &str) -> Cmd<'s> {
        shell.cmd(self.llvm_bin.map_or(name.into(), |bin| bin.join(name)))
    }
}

fn has_line_tables(elf: &Utf8Path) -> Result<bool> {
    let file = ReadCache::new(fs_err::File::open(elf)?);
    Ok(object::File::parse(&file)?.section_by_name(".debug_line").is_some())
}

/// Returns the program's warnings.
fn run(command: Cmd<'_>) -> Result<String> {
    let shown = command.to_string();
    let output = command.ignore_status().output().context("`slipway setup` installs LLVM's tools")?;
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "`{shown}` failed: {}", said.trim());
    Ok(said)
}
