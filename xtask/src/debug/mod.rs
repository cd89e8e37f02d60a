//! Symbols, debugger formatters and launch configurations.
