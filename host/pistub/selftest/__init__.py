"""`pistub doctor --selftest`: tests on a board what emulation cannot."""
