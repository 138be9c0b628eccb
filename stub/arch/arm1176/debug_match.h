// A step runs with Monitor debug-mode off, and many instructions are emulated. So the
// program's comparators are evaluated in software then, by the rules of 13.8.
#pragma once

#include "isa/isa.h"

// These return true if the program takes a debug exception, having set the fault
// registers and DSCR as the hardware would (13.8.5).
bool debug_match_fetch(word_t vector_base);
// `insn` has run, and began with these values of `pc` and `status`.
bool debug_match_access(const struct insn *insn, word_t pc, word_t status);

// The hardware's vectors are the stub's, so only a step can match the program's.
bool debug_catches_vectors(void);
