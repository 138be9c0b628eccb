/* A kernel that carries the stub. Link with -L (this directory) and libpistub.a.
 * With -Wl,--defsym=pistub_wait=0 it runs at once, and GDB may attach later.
 */
EXTERN(pistub_boot)
PROVIDE(pistub_wait = 1);

INCLUDE program.ld
