//! Finds, checks and installs the tools that a plan needs.
