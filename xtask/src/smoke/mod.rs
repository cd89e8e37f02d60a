//! Loads a library and runs a model.
