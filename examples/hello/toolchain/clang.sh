#!/bin/sh
# Homebrew keeps lld apart from clang.
PATH="$PATH:/opt/homebrew/bin" exec "$LLVM_BIN/clang" "$@"
