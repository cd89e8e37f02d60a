//! Compiles each entry header alone, with nothing on the include path but what the archive will hold.
//!
//! Unless a `cc_library` supplies headers, it needs only the source, and runs before the libraries are compiled.

mod compiler;

use anyhow::{Result, bail};
use camino::Utf8Path;

use self::compiler::{HeaderCompiler, Rejection};
use crate::{
    package::headers,
    recipe::{
        matrix::{Language, PackageRule},
        plan::{Plan, TargetPlan},
    },
    util::files::{self, RelPath},
};

/// Fails for a header that consumers could not include. Returns warnings about what could not be judged.
pub fn check(
    plan: &Plan,
    target: &TargetPlan,
    sources: &headers::Sources<'_>,
    scratch: &Utf8Path,
) -> Result<Vec<String>> {
    let rules = plan.packaging.rules_for(&target.subject(plan));
    let mut missing_includes = Vec::new();
    let aars = target.libraries.iter().flat_map(|library| &library.aar);
    let of_aars = Vec::from_iter(aars.flat_map(|aar| aar.headers.clone()));
    let listed = [target.headers.as_slice(), &of_aars].concat();
    let shipped = headers::collect(sources, &listed, &rules, &mut missing_includes)?;
    shipped.ensure_edits_used()?;
    let required = rules.iter().rev().find_map(|rule| rule.header_languages.as_deref());
    if shipped.entry_headers.is_empty() || required.is_some_and(<[Language]>::is_empty) {
        return Ok(Vec::new());
    }
    let mut defines = defines(&rules);
    defines.extend(sources.interfaces.iter().flat_map(|interface| interface.defines.clone()));
    let Some(compiler) = HeaderCompiler::find(target, defines) else {
        return Ok(vec!["its headers were not compiled, because this host has no C compiler".to_owned()]);
    };
    for (path, content) in shipped.entries.iter() {
        files::write(&path.under(&scratch.join(compiler::INCLUDE)), content.read()?)?;
    }

    let mut warnings = Vec::new();
    for header in &shipped.entry_headers {
        // The languages that a rule requires are those of the archive's own headers.
        let is_only_of_aar = of_aars.contains(header) && !target.headers.contains(header);
        let required = required.filter(|_| !is_only_of_aar);
        let Some(rejection) = try_languages(&compiler, header, required, scratch)? else { continue };
        let Rejection { language, reason } = &rejection;
        if !compiler.is_targets_own && missing_includes.is_empty() && rejection.may_be_for_another_system() {
            warnings.push(format!("`{header}` was not checked, for want of the target's own compiler: {reason}"));
            continue;
        }
        bail!(
            "`include/{header}` does not compile alone as {language}, so consumers could not use it\n  {reason}\n\
             List only the public ones in `headers`, or correct it with a patch or with `header_roots`, `defines` or `replace_in_headers` in `package.rules`. \
             `header_languages` there says which languages must work, and `[]` turns this check off"
        );
    }
    Ok(warnings)
}

fn defines(rules: &[&PackageRule]) -> Vec<String> {
    rules.iter().flat_map(|rule| &rule.defines).map(ToString::to_string).collect()
}

/// Every required language must work. Where none is stated, either will do, and the C++ error is the one reported.
fn try_languages(
    compiler: &HeaderCompiler,
    header: &RelPath,
    required: Option<&[Language]>,
    scratch: &Utf8Path,
) -> Result<Option<Rejection>> {
    let Some(required) = required else {
        let Some(cxx_rejection) = compiler.compile(header, Language::Cxx, scratch)? else { return Ok(None) };
        let compiles_as_c = compiler.compile(header, Language::C, scratch)?.is_none();
        return Ok(if compiles_as_c { None } else { Some(cxx_rejection) });
    };
    for &language in required {
        if let Some(rejection) = compiler.compile(header, language, scratch)? {
            return Ok(Some(rejection));
        }
    }
    Ok(None)
}
