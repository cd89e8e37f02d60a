//! Reads ELF, PE, Mach-O and `ar` files, wherever they are nested.
