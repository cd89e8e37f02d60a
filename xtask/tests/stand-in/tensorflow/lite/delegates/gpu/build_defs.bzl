"""Only an anchor for a patch: select({}) + nativewindow_linkopts()."""
