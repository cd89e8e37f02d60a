//! The names of what git, editors and Python leave beside a person's files.

/// Whether a file or folder of this name belongs to someone's checkout, and not to the source.
pub fn is_personal(name: &str) -> bool {
    matches!(name, ".git" | ".vscode" | ".idea" | ".DS_Store")
}

/// Whether a tool made the file at this `/`-separated path, or a folder that it is in.
pub fn is_clutter(path: &str) -> bool {
    let is_editor_backup = path.ends_with(".swp") || path.ends_with('~');
    is_editor_backup || path.split('/').any(|part| is_personal(part) || part == "__pycache__")
}
