// Executes the few ARM instructions that support/assembler.h encodes. The stub's
// decoder, which tests/isa/ checks against Unicorn, supplies addresses and branch
// targets. Any other instruction, and all of Thumb, branches correctly but computes
// nothing.
#pragma once

#include "port/cpu.h"

#define FAKE_FAULT_VECTOR 1
#define IS_MRS(bits) (((bits)&0x0FFF0FFF) == 0x010F0000)
#define IS_MSR_IMMEDIATE(bits) (((bits)&0x0FFFFF00) == 0x0321F000)

// Executes `insn`, the instruction at PC. False, with a fault in `event`, on an abort.
bool fake_interpret(const struct insn *insn, struct event *event);

// As any exception may.
void fake_clear_exclusive_monitor(void);
