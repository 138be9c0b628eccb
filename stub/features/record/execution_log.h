// The execution log. Each record holds the old values of what one instruction changed.
// Undoing it swaps them with the new values, so the same record can replay it, and no
// device sees an access twice.
#pragma once

#include "isa/isa.h"

enum record_flag {
    RECORD_HAS_REGISTER_SET = BIT(2), // banked or system registers may have changed
    RECORD_HAS_FLOATS = BIT(3),
    RECORD_WRITES_DEVICE = BIT(4),
    RECORD_IS_EXCEPTION = BIT(5),
    RECORD_IS_FAULT = BIT(6), // what a fault wrote; it is not a step
};

// Discards every record, unless one is open.
void log_clear(void);
// Whether a record can be undone, and whether an undone one can be replayed.
bool log_can_undo(void);
bool log_can_replay(void);

// Opens a record for `insn`, or for an exception entry if that is NULL. The next four
// functions do nothing unless a record is open.
void log_begin(const struct insn *insn);
// Saves bytes that the instruction is about to overwrite.
void log_save_memory(word_t address, word_t size);
void log_commit(void);
// For an instruction that faulted: the hardware has written fault and banked registers.
void log_commit_fault(void);
void log_abort(void);

// These return the record's flags.
unsigned log_undo(void);
unsigned log_replay(void);
unsigned log_get_next_flags(void); // of the record that log_replay would replay
