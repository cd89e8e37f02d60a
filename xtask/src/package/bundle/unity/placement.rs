//! Decides each library's Unity package, and its folder, name and settings there.

use anyhow::{Result, ensure};
use wildmatch::WildMatch;

use super::{Definition, meta::Plugin};
use crate::{
    formats::platform::{Cpu, Os},
    package::{
        bare_name,
        bundle::{
            Bundling,
            library::{Form, Library},
            project::identifier,
        },
    },
    recipe::matrix::{PluginRule, UnityName},
    util::text,
};

/// A library, and what the matrix's rules made of it.
pub struct Placed<'a> {
    pub library: &'a Library,
    /// `None` for the main package.
    package: Option<UnityName>,
    pub folder: String,
    /// The file name that the bindings load.
    pub name: String,
    pub plugin: Plugin,
}

impl Placed<'_> {
    pub fn path(&self) -> String {
        format!("{}/{}", self.folder, self.name)
    }

    pub fn belongs_to(&self, definition: &Definition) -> bool {
        self.package.as_ref().map_or(definition.is_main, |name| *name == definition.name)
    }
}

/// The libraries that become plugins. Fails if there are none.
pub fn place<'a>(bundling: &'a Bundling<'_>, definitions: &[Definition]) -> Result<Vec<Placed<'a>>> {
    let settings = bundling.project.bundles.unity.clone().unwrap_or_default();
    let mut placed = Vec::new();
    for library in &bundling.inputs.libraries {
        let applies =
            |rule: &&PluginRule| library.matches(&rule.when, &bundling.project.release) && names_file(rule, library);
        let rules: Vec<&PluginRule> = settings.plugins.iter().filter(applies).collect();
        let is_skipped = rules.iter().rev().find_map(|rule| rule.skip).unwrap_or(false);
        if is_skipped || !unity_can_use(library) {
            bundling.progress.detail(&format!("the Unity package leaves out `{}`", library.path));
        } else {
            placed.push(apply_rules(library, &rules));
        }
    }
    let mut placed = with_room(bundling, placed, definitions);
    // Gradle refuses an app that gets one library twice.
    let libraries: Vec<&Library> = placed.iter().map(|placed| placed.library).collect();
    placed.retain(|placed| !libraries.iter().any(|library| is_aar_that_holds(library, placed)));
    ensure!(!placed.is_empty(), "none of the libraries can be a Unity plugin; check `bundles.unity.plugins`");
    Ok(placed)
}

/// Leaves out, with a warning, what `replace_only` has no room for.
fn with_room<'a>(bundling: &Bundling<'_>, placed: Vec<Placed<'a>>, definitions: &[Definition]) -> Vec<Placed<'a>> {
    let has_room = |placed: &Placed<'_>| {
        definitions.iter().any(|definition| placed.belongs_to(definition) && definition.has_room_for(&placed.path()))
    };
    let (kept, left_out): (Vec<_>, Vec<_>) = placed.into_iter().partition(has_room);
    if !left_out.is_empty() {
        let paths = text::list(left_out.iter().map(|placed| format!("`{}`", placed.path())));
        bundling.progress.warn(&format!("`replace_only` leaves out the plugins that are new: {paths}"));
    }
    kept
}

fn names_file(rule: &PluginRule, library: &Library) -> bool {
    rule.file.as_ref().is_none_or(|pattern| WildMatch::new_case_insensitive(pattern).matches(&library.name))
}

fn unity_can_use(library: &Library) -> bool {
    match library.os {
        Os::Ios => !library.is_for_simulator(),
        Os::Android => true,
        Os::Macos => library.dynamic && matches!(library.form, Form::File(_)),
        Os::Linux | Os::Windows => library.dynamic,
    }
}

/// A later rule overrides an earlier one.
fn apply_rules<'a>(library: &'a Library, rules: &[&PluginRule]) -> Placed<'a> {
    let cpu = only_cpu(library);
    let mut folder = default_folder(library, cpu);
    let mut name = library.name.clone();
    let mut plugin = Plugin { embedded: library.dynamic, ..Plugin::new(library.os, cpu) };
    for rule in rules {
        if let Some(stated) = &rule.folder {
            folder = stated.as_str();
        }
        if let Some(stated) = &rule.name {
            name = stated.to_string();
        }
        plugin.preload = rule.preload.unwrap_or(plugin.preload);
        plugin.frameworks.extend(rule.frameworks.iter().map(ToString::to_string));
    }
    // The App Store takes no bare dylib.
    if library.os == Os::Ios && library.dynamic && !name.ends_with(".framework") {
        name = format!("{}.framework", identifier(bare_name(&name)));
    }
    let arch = library.archs.first().map(|arch| arch.name_on(library.os)).unwrap_or_default();
    let package = rules.iter().rev().find_map(|rule| rule.package.clone());
    Placed { library, package, folder: folder.replace("{arch}", &arch), name, plugin }
}

/// The processor that the plugin's settings name. They name none on iOS, or for a file that serves several.
fn only_cpu(library: &Library) -> Option<Cpu> {
    match (&library.form, library.archs.as_slice()) {
        (Form::File(_), [arch]) if library.os != Os::Ios => Some(arch.cpu),
        _ => None,
    }
}

fn default_folder(library: &Library, cpu: Option<Cpu>) -> &'static str {
    match library.os {
        Os::Ios => "Plugins/iOS",
        Os::Android if matches!(library.form, Form::Aar(_)) => "Plugins/Android",
        Os::Android => "Plugins/Android/{arch}",
        Os::Macos => "Plugins/macOS",
        Os::Linux => "Plugins/Linux/{arch}",
        Os::Windows if cpu == Some(Cpu::X86_64) => "Plugins/Windows",
        Os::Windows => "Plugins/Windows/{arch}",
    }
}

fn is_aar_that_holds(aar: &Library, placed: &Placed<'_>) -> bool {
    let (Form::Aar(inside), Some(cpu)) = (&aar.form, placed.plugin.cpu) else { return false };
    placed.library.os == Os::Android && inside.get(&format!("jni/{}/{}", cpu.android_abi(), placed.name)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of(name: &str, os: Os, cpu: Cpu, rules: &str) -> String {
        let library = Library::new(name, os, vec![cpu.into()], Form::File(Vec::new().into()));
        let rules: Vec<PluginRule> = serde_json::from_str(rules).unwrap();
        apply_rules(&library, &Vec::from_iter(&rules)).path()
    }

    #[test]
    fn each_system_has_its_folder() {
        assert_eq!(path_of("liba.so", Os::Android, Cpu::Arm64, "[]"), "Plugins/Android/arm64-v8a/liba.so");
        assert_eq!(path_of("a.dll", Os::Windows, Cpu::X86_64, "[]"), "Plugins/Windows/a.dll");
        assert_eq!(path_of("liba-c.dylib", Os::Ios, Cpu::Arm64, "[]"), "Plugins/iOS/a_c.framework");
    }

    #[test]
    fn a_later_rule_overrides_only_what_it_states() {
        let rules = r#"[{ "folder": "Old", "name": "libb.so" }, { "folder": "Native/{arch}" }]"#;
        assert_eq!(path_of("liba.so", Os::Linux, Cpu::X86_64, rules), "Native/x86_64/libb.so");
    }
}
