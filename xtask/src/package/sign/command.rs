//! Runs one signing command. Its arguments hold secrets, so only their templates are ever shown.

use std::{
    cmp::Reverse,
    io::{Read, Seek, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use camino::{Utf8Path, Utf8PathBuf};

use super::signable;
use crate::{
    package,
    recipe::matrix::{Argument, Piece, SigningRule, VariableName},
    util::{
        environment,
        files::{self, Scratch},
        interrupt, process,
        progress::Progress,
    },
};

/// How many of a failed command's last lines are shown.
const SHOWN_LINES: usize = 30;

/// Leaves the signed file or folder at `file`. The command runs in `folder`.
pub(super) fn run(rule: &SigningRule, file: &Utf8Path, folder: &Utf8Path, progress: &dyn Progress) -> Result<()> {
    let problems = problems(rule, folder);
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    let scratch = Scratch::new()?;
    let placeholders = Placeholders::new(file, scratch.path())?;
    let mut command = Command::new(program(rule, folder)?);
    for argument in &rule.command[1..] {
        command.arg(placeholders.fill(argument)?);
    }
    let shown = rule.command_line();
    progress.detail(&shown);
    // A file, since a program that the command starts may keep a pipe open.
    let mut log = tempfile::tempfile()?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let status = process::run_within(command, rule.time_limit()).with_context(|| format!("cannot run `{shown}`"));
    interrupt::check()?;

    let mut said = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut said)?;
    let secrets: Vec<String> = rule.variables().map(value).collect::<Result<_>>()?;
    let printed = mask(&String::from_utf8_lossy(&said), &secrets);
    let lines: Vec<&str> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
    let last_lines = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let Some(status) = status? else {
        bail!(
            "`{shown}` was stopped after {} s; check that it waits for no prompt, or raise its `timeout` in `signing`\n{last_lines}",
            rule.time_limit().as_secs()
        );
    };
    ensure!(status.success(), "`{shown}` failed ({status}); correct it in `signing`, or its secrets\n{last_lines}");
    // notarytool exits with 0 after a rejection.
    let is_rejected = |line: &&str| matches!(line.trim(), "status: Invalid" | "status: Rejected");
    ensure!(!lines.iter().any(is_rejected), "the notary rejected it; `xcrun notarytool log ID` says why\n{last_lines}");
    lines.iter().for_each(|line| progress.detail(line));

    if rule.pieces().any(|piece| *piece == Piece::Out) {
        ensure!(placeholders.out.exists(), "`{shown}` wrote nothing at {{out}}; if it signs in place, remove that");
        files::remove(file)?;
        files::move_into_place(&placeholders.out, file)?;
    }
    Ok(())
}

/// All that would keep the command from starting.
pub(super) fn problems(rule: &SigningRule, folder: &Utf8Path) -> Vec<String> {
    let mut errors = Vec::from_iter(program(rule, folder).err());
    errors.extend(rule.variables().filter_map(|name| value(name).err()));
    for piece in rule.pieces() {
        if let Piece::Base64(name) = piece {
            errors.extend(decoded(name).err());
        }
    }
    let mut problems: Vec<String> = errors.iter().map(ToString::to_string).collect();
    problems.sort();
    problems.dedup();
    problems
}

/// A name is sought on PATH, and a relative path from `folder`.
fn program(rule: &SigningRule, folder: &Utf8Path) -> Result<PathBuf> {
    let written = rule.command.first().context("a command in `signing` is empty")?;
    let mut name = String::new();
    for piece in &written.pieces {
        match piece {
            Piece::Text(text) => name += text,
            Piece::Env(variable) => name += &value(variable)?,
            _ => bail!("`{written}` cannot be the program; begin the command in `signing` with one"),
        }
    }
    which::which_in(name, environment::variable("PATH"), folder)
        .map_err(|_| anyhow!("there is no program `{written}` to run; install it, or give its path in `signing`"))
}

fn value(name: &VariableName) -> Result<String> {
    environment::text(name.as_str())?.with_context(|| format!("{name} is not set, and `signing` needs it; set it"))
}

fn decoded(name: &VariableName) -> Result<Vec<u8>> {
    let unwrapped: String = value(name)?.split_whitespace().collect();
    // The decoder's own message would quote a part of the secret.
    let not_base64 = |_| anyhow!("{name} is not base64; set it to what `base64` prints for the key's file");
    STANDARD_PAD_INDIFFERENT.decode(unwrapped).map_err(not_base64)
}

/// Makes what the placeholders of one run stand for.
struct Placeholders<'a> {
    file: &'a Utf8Path,
    out: Utf8PathBuf,
    scratch: &'a Utf8Path,
}

impl<'a> Placeholders<'a> {
    fn new(file: &'a Utf8Path, scratch: &'a Utf8Path) -> Result<Self> {
        // On the file's own disk, so that a folder can be moved into its place.
        let folder = file.parent().context("the file to sign has no folder")?.join("out");
        fs_err::create_dir_all(&folder)?;
        Ok(Self { file, out: folder.join(file.file_name().unwrap_or_default()), scratch })
    }

    fn fill(&self, argument: &Argument) -> Result<String> {
        let fill_piece = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::File => Ok(self.file.to_string()),
            Piece::Out => Ok(self.out.to_string()),
            Piece::Zip => self.zip(),
            Piece::Env(name) => value(name),
            Piece::Base64(name) => self.key_file(name),
        };
        argument.pieces.iter().map(fill_piece).collect()
    }

    fn zip(&self) -> Result<String> {
        let zip = self.scratch.join(format!("{}.zip", self.file.file_name().unwrap_or_default()));
        package::write(&signable::read(self.file)?, &zip)?;
        Ok(zip.into_string())
    }

    /// Only this user can read it, and it goes with the scratch folder when the command ends.
    fn key_file(&self, name: &VariableName) -> Result<String> {
        let (mut file, path) = tempfile::NamedTempFile::new_in(self.scratch)?.keep()?;
        file.write_all(&decoded(name)?)?;
        Ok(Utf8PathBuf::try_from(path)?.into_string())
    }
}

/// Masks each line of a secret by itself, since a program may indent or prefix the lines that it repeats.
fn mask(printed: &str, secrets: &[String]) -> String {
    let lines = secrets.iter().flat_map(|secret| secret.lines()).map(str::trim);
    let mut lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    // One secret may hold another.
    lines.sort_by_key(|line| Reverse(line.len()));
    lines.into_iter().fold(printed.to_owned(), |masked, line| masked.replace(line, "***"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_a_secret_is_masked_and_the_longest_first() {
        let secrets = ["word".to_owned(), "password1\r\nsecond\n\n".to_owned()];
        assert_eq!(mask("> password1\n> second, word", &secrets), "> ***\n> ***, ***");
    }
}
