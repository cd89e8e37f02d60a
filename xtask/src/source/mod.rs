//! Gets the upstream source and patches it in a private work tree.
