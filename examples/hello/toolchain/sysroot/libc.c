/* Only the name matters: the real libc is loaded at run time. */
int strlen(void) { return 0; }
