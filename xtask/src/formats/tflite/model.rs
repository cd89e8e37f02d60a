//! Reads the list of operators from a `.tflite` file, which is a FlatBuffer, and nothing else of it.

use std::{collections::BTreeSet, io::Read};

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use object::{ReadCache, ReadRef};

use super::{Operator, OperatorKind};

const BUILTIN_NAMES: &str = include_str!("builtin_operators.txt");
const CUSTOM: i32 = 32;
const MAX_OPERATORS: u32 = 100_000;
const MAX_NAME_BYTES: u32 = 1000;

// Each field's place in its table.
const OPERATOR_CODES_OF_MODEL: u64 = 1;
const SMALL_CODE: u64 = 0;
const CUSTOM_NAME: u64 = 1;
const VERSION: u64 = 2;
const LARGE_CODE: u64 = 3;

pub fn ensure_model(model: &Utf8Path) -> Result<()> {
    let mut start = Vec::new();
    fs_err::File::open(model)?.take(8).read_to_end(&mut start)?;
    let advice = match start.as_slice() {
        [_, _, _, _, b'T', b'F', b'L', b'3'] => return Ok(()),
        b"version " => "it looks like a Git LFS pointer, so run `git lfs pull`",
        _ => "name a .tflite file",
    };
    bail!("`{model}` is not a TensorFlow Lite model; {advice}")
}

/// The built-in ones first, and each kind by name.
pub fn operators_of(model: &Utf8Path) -> Result<BTreeSet<Operator>> {
    ensure_model(model)?;
    let file = ReadCache::new(fs_err::File::open(model)?);
    read(Buffer(&file)).with_context(|| format!("`{model}` is damaged; get a sound copy"))
}

fn read<'a>(buffer: Buffer<impl ReadRef<'a>>) -> Result<BTreeSet<Operator>> {
    let model = buffer.follow(0)?;
    let Some(field) = buffer.field(model, OPERATOR_CODES_OF_MODEL)? else { return Ok(BTreeSet::new()) };
    let list = buffer.follow(field)?;
    let count = u32::from_le_bytes(buffer.bytes(list)?);
    ensure!(count <= MAX_OPERATORS, "it lists {count} operators, past the limit of {MAX_OPERATORS}");
    (1..=u64::from(count)).map(|place| operator(&buffer, buffer.follow(list + 4 * place)?)).collect()
}

fn operator<'a>(buffer: &Buffer<impl ReadRef<'a>>, table: u64) -> Result<Operator> {
    let number = |field| buffer.field(table, field)?.map(|at| buffer.bytes(at).map(i32::from_le_bytes)).transpose();
    let small_code = buffer.field(table, SMALL_CODE)?.map(|at| buffer.bytes(at).map(i8::from_le_bytes)).transpose()?;
    // Old models have only the small code, and it stops at 127.
    let code = number(LARGE_CODE)?.unwrap_or(0).max(small_code.unwrap_or(0).into());
    let version = number(VERSION)?.unwrap_or(1).try_into().context("an operator has a negative version")?;
    if code != CUSTOM {
        return Ok(Operator { kind: OperatorKind::Builtin, name: builtin_name(code), version });
    }
    let name = buffer.text(buffer.field(table, CUSTOM_NAME)?.context("a custom operator has no name")?)?;
    Ok(Operator {
        kind: if name.starts_with("Flex") { OperatorKind::Flex } else { OperatorKind::Custom },
        name,
        version,
    })
}

/// `BUILTIN_300` for one that is newer than Slipway.
fn builtin_name(code: i32) -> String {
    let mut names = BUILTIN_NAMES.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let known = usize::try_from(code).ok().and_then(|code| names.nth(code));
    known.map_or_else(|| format!("BUILTIN_{code}"), str::to_owned)
}

struct Buffer<R>(R);

impl<'a, R: ReadRef<'a>> Buffer<R> {
    fn slice(&self, at: u64, length: u64) -> Result<&'a [u8]> {
        self.0.read_bytes_at(at, length).ok().context("it points past its own end")
    }

    fn bytes<const N: usize>(&self, at: u64) -> Result<[u8; N]> {
        Ok(self.slice(at, N as u64)?.try_into()?)
    }

    /// Where the offset at `at` leads.
    fn follow(&self, at: u64) -> Result<u64> {
        Ok(at + u64::from(u32::from_le_bytes(self.bytes(at)?)))
    }

    /// Where a table's field is. `None` for one that has its default.
    fn field(&self, table: u64, index: u64) -> Result<Option<u64>> {
        let back = i64::from(i32::from_le_bytes(self.bytes(table)?));
        let layout = table.checked_add_signed(-back).context("it points before its own start")?;
        let slot = 4 + 2 * index;
        if slot + 2 > u64::from(u16::from_le_bytes(self.bytes(layout)?)) {
            return Ok(None);
        }
        let offset = u16::from_le_bytes(self.bytes(layout + slot)?);
        Ok((offset != 0).then(|| table + u64::from(offset)))
    }

    fn text(&self, field: u64) -> Result<String> {
        let start = self.follow(field)?;
        let length = u32::from_le_bytes(self.bytes(start)?);
        ensure!(length <= MAX_NAME_BYTES, "an operator's name is past the limit of {MAX_NAME_BYTES} bytes");
        Ok(String::from_utf8_lossy(self.slice(start + 4, length.into())?).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_have_the_schemas_names() {
        let names = [0, 3, CUSTOM, 127, 150, 9999].map(builtin_name);
        assert_eq!(names, ["ADD", "CONV_2D", "CUSTOM", "PLACEHOLDER_FOR_GREATER_OP_CODES", "GELU", "BUILTIN_9999"]);
    }
}
