//! Names the cause and the fix of a failed build from its log.
