//! Joins built targets into Unity, Android and Apple packages.
