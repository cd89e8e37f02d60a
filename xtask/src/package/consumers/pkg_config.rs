//! A `.pc` file for each library of an archive.

use anyhow::Result;

use super::{Inputs, Linkable, Usage, consumer_name};
use crate::{
    formats::{
        archive::{Entries, rel},
        platform::Os,
    },
    recipe::matrix::LibraryKind,
};

pub fn add(inputs: &Inputs<'_>, libraries: &[Linkable], usages: &[Usage], entries: &mut Entries) -> Result<()> {
    for (library, usage) in libraries.iter().zip(usages).filter(|(library, _)| library.kind != LibraryKind::Executable)
    {
        let name = consumer_name(library, libraries) + &inputs.postfix();
        entries.add(rel(format!("lib/pkgconfig/{name}.pc"))?, text(inputs, &name, library, usage).into())?;
    }
    Ok(())
}

fn text(inputs: &Inputs<'_>, name: &str, library: &Linkable, usage: &Usage) -> String {
    let mut cflags = Vec::new();
    if usage.has_headers {
        cflags.push("-I${includedir}".to_owned());
    }
    cflags.extend(usage.defines.iter().map(|define| format!("-D{}", escape(define))));

    let os = inputs.target.os;
    let is_mingw = os == Os::Windows && inputs.target.sysroot().is_some();
    let mut libs = Vec::new();
    if let Some(flags) = link_flags(library, os, is_mingw) {
        // The plain path stays, for tools that look for the library among the flags.
        libs.extend(usage.whole_archive.map(|(before, after)| format!("{before}{flags}{after}")));
        libs.push(flags);
    }
    libs.extend(usage.link_options.iter().map(|option| escape(option)));
    libs.extend(usage.link_libraries.iter().map(|library| format!("-l{}", escape(library))));

    let description = one_plain_line(inputs.plan.description.as_deref().unwrap_or(&inputs.plan.name));
    format!(
        "prefix=${{pcfiledir}}/../..\nlibdir=${{prefix}}/lib\nincludedir=${{prefix}}/include\n\n\
         Name: {name}\nDescription: {description}\nVersion: {}\nCflags: {}\nLibs: {}\n",
        inputs.plan.release,
        cflags.join(" "),
        libs.join(" ")
    )
}

/// `None` for a DLL that has no import library.
fn link_flags(library: &Linkable, os: Os, is_mingw: bool) -> Option<String> {
    let file = escape(library.members.last()?.strip_prefix("lib/")?);
    let flags = if library.kind == LibraryKind::Framework {
        format!("-F${{libdir}} -framework {}", escape(&library.bare_name))
    } else if is_mingw && library.kind == LibraryKind::Shared {
        // `-la` would find a static `liba.a` before the import library.
        format!("-L${{libdir}} -l:{file}")
    } else if let Some(name) = name_for_dash_l(&file, os) {
        format!("-L${{libdir}} -l{name}")
    } else if library.kind == LibraryKind::Shared && os == Os::Linux {
        format!("-L${{libdir}} -l:{file}")
    } else {
        format!("${{libdir}}/{file}")
    };
    Some(flags)
}

/// The name by which `-l` is sure to find this very file.
fn name_for_dash_l(file: &str, os: Os) -> Option<&str> {
    if os == Os::Windows {
        return file.strip_suffix(".lib");
    }
    let rest = file.strip_prefix("lib")?;
    rest.strip_suffix(".so").or(rest.strip_suffix(".dylib"))
}

/// Keeps `word` one argument.
fn escape(word: &str) -> String {
    let mut escaped = String::new();
    for c in word.chars() {
        if matches!(c, ' ' | '"' | '\'' | '\\' | '#' | ';' | '{') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// `text` with nothing that pkg-config would take for a line's end, a comment or a variable.
fn one_plain_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").replace('\\', "/").replace('#', r"\#").replace("${", "$ {")
}

#[cfg(test)]
mod tests {
    use super::{super::tests::linkable, *};

    #[test]
    fn each_kind_of_file_is_linked_in_the_way_that_finds_it() {
        let shared = |members: &[&str], os| link_flags(&linkable(LibraryKind::Shared, members), os, false);
        assert_eq!(shared(&["lib/liba.so"], Os::Linux).unwrap(), "-L${libdir} -la");
        assert_eq!(shared(&["lib/liba.so.1"], Os::Linux).unwrap(), "-L${libdir} -l:liba.so.1");
        assert_eq!(shared(&["bin/a.dll", "lib/a.lib"], Os::Windows).unwrap(), "-L${libdir} -la");
        assert_eq!(shared(&["bin/a.dll"], Os::Windows), None);
        let archive = linkable(LibraryKind::Static, &["lib/lib a.a"]);
        assert_eq!(link_flags(&archive, Os::Linux, false).unwrap(), r"${libdir}/lib\ a.a");
    }
}
