//! Renames DLLs and mends all that imports them.
