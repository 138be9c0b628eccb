// An instruction that is not interpreted executes natively, with a trap on the next
// one. The rest of this file is for those where that would go wrong.

#include "control/execute.h"

#include "control/exclusive.h"
#include "control/interpret.h"
#include "target/memory.h"
#include "target/patch.h"

static bool is_plain_branch(const struct insn *insn)
{
    return (insn->flow == FLOW_BRANCH || insn->flow == FLOW_INDIRECT) &&
           !(insn->flags & INSN_LOAD);
}

static bool may_emulate_insn(const struct insn *insn)
{
    return insn->flags & (INSN_SKIPPED | INSN_WAIT | INSN_STATUS | INSN_SYSTEM) ||
           insn->flow == FLOW_SUPERVISOR || is_plain_branch(insn);
}

static bool try_emulate_insn(const struct insn *insn)
{
    if (insn->flags & (INSN_SKIPPED | INSN_WAIT)) { // WFI may always wake early
        cpu_skip(insn);
        return true;
    }
    if (insn->flags & (INSN_STATUS | INSN_SYSTEM) || insn->flow == FLOW_SUPERVISOR)
        return cpu_emulate(insn);
    if (is_plain_branch(insn)) {
        cpu_skip(insn);
        if (insn->flags & INSN_CALL)
            cpu->r[cpu_info.lr] = cpu_get_code_address();
        cpu_jump(insn->next);
        return true;
    }
    return false;
}

bool execute_trap_at_pc(enum run_mode mode, struct event *event)
{
    patch_update_encoding();
    struct patch *trap = patch_acquire(cpu_get_code_address(), OWNER_STEP);
    if (!trap)
        return false;
    cpu_run(mode, event);
    patch_release(trap, OWNER_STEP);
    return true;
}

// Only the processor can tell whether PC is executable. False if it has raised `event`.
static __attribute__((noinline)) bool probe_fetch(struct event *event)
{
    if (execute_trap_at_pc(STEP_IRQ_MASKED, event) && event->kind == EVENT_TRAP)
        interpret_note_fetch(cpu->pc, cpu->status);
    return event->kind == EVENT_TRAP;
}

// Calls `action` for each physical range of RAM that `insn` loads or stores.
// Returns true if any call did.
static bool for_each_accessed_range(const struct insn *insn,
                                    bool (*action)(word_t, size_t))
{
    word_t physical;
    bool result = false;

    for (size_t offset = 0, size; offset < insn->size; offset += size) {
        size = clamp_to_page(insn->address + offset, insn->size - offset);
        if (translate_to_program_ram(insn->address + offset, &physical))
            result |= action(physical, size);
    }
    return result;
}

// Executes the instruction at PC with a trap at `next`, and no other trap in its sight.
static bool execute_with_trap(word_t next, const struct insn *insn, struct event *event)
{
    word_t pc = cpu->pc, status = cpu->status;

    patch_update_encoding();
    struct patch *trap = cpu_has_hw_step() ? NULL : patch_acquire(next, OWNER_STEP);
    // A trap of the other instruction set is in the way, and would not end the step.
    if (!trap && !cpu_has_hw_step() && patch_find(next))
        return false;
    struct patch *trap_at_pc = patch_find(cpu_get_code_address());
    if (trap_at_pc)
        patch_remove_range(trap_at_pc->physical, trap_at_pc->size);
    bool accesses_trap = for_each_accessed_range(insn, patch_remove_range);
    cpu_run(STEP_IRQ_MASKED, event);
    if (accesses_trap)
        for_each_accessed_range(insn, patch_reinsert_range);
    if (trap_at_pc)
        patch_reinsert_range(trap_at_pc->physical, trap_at_pc->size);
    if (trap)
        patch_release(trap, OWNER_STEP);
    if (event->kind == EVENT_TRAP && cpu_get_code_address() == next)
        interpret_note_fetch(pc, status);
    return cpu->pc != pc || (event->kind == EVENT_TRAP && cpu_has_hw_step());
}

// For a load into PC whose target cannot take a trap, being the instruction itself or
// an invalid address. For one step, the word in memory holds an address that can.
static bool execute_redirected(const struct insn *insn, struct event *event)
{
    word_t slot_address = insn->address + insn->size - 4;
    uint32_t redirect = cpu_get_code_address() + insn->length;
    uint32_t saved;

    if (redirect + 3 - insn->address < insn->size + 3) // the trap would be loaded
        redirect ^= CPU_PAGE_SIZE / 2;
    if (memory_read_ram(slot_address, &saved, 4) != 4 ||
        !memory_write(slot_address, &redirect, 4))
        return execute_with_trap(insn->next, insn, event);
    bool is_done = execute_with_trap(redirect, insn, event);
    memory_write(slot_address, &saved, 4);
    if (is_done)
        cpu_jump(insn->next);
    return is_done;
}

// Displaced stepping. An instruction that accesses the next one would see the trap
// there, so a copy of it executes in the other half of its page.
static bool execute_displaced(const struct insn *insn, struct event *event)
{
    word_t pc = cpu->pc;
    word_t scratch = (pc ^ CPU_PAGE_SIZE / 2) & ~(word_t)15;
    uint32_t saved, bits = 0;
    struct insn copy;

    while (patch_find(scratch)) // overwriting an internal trap would drop it
        scratch += 4;
    if (memory_read_ram(scratch, &saved, 4) != 4)
        return execute_with_trap(insn->next, insn, event);
    memory_read_ram(pc, &bits, insn->length);
    memory_write(scratch, &bits, insn->length);
    cpu->pc = scratch;
    bool is_equivalent = cpu_decode(&copy) && copy.address == insn->address;
    bool is_done = is_equivalent && execute_with_trap(copy.next, &copy, event);
    memory_write(scratch, &saved, 4);
    cpu->pc = is_done ? pc + insn->length : pc;
    // A literal load cannot move. It sees the trap only if its literal is also code.
    return is_equivalent ? is_done : execute_with_trap(insn->next, insn, event);
}

static __attribute__((noinline)) bool execute_natively(const struct insn *insn,
                                                       struct event *event)
{
    word_t next = insn->next & ~(word_t)1;
    word_t physical;

    if (!insn->size || cpu_has_hw_step())
        return execute_with_trap(insn->next, insn, event);
    word_t trap_end = next + (insn->next & 1 ? 2 : 4);
    bool accesses_next = insn->address < trap_end && next < insn->address + insn->size;
    bool loads_pc = insn->flow == FLOW_INDIRECT && insn->size >= 4;
    if (loads_pc && (next == cpu->pc || accesses_next || (insn->next & 3) == 2 ||
                     !translate_to_program_ram(next, &physical)))
        return execute_redirected(insn, event);
    if (accesses_next && insn->flow == FLOW_SEQUENTIAL)
        return execute_displaced(insn, event);
    return execute_with_trap(insn->next, insn, event);
}

bool execute_instruction(const struct insn *insn, struct event *event)
{
    event->kind = EVENT_TRAP;
    if (interpret_is_fetched()) {
        if (interpret_fetched_instruction(insn))
            return true;
    } else if (may_emulate_insn(insn) && !probe_fetch(event)) {
        return false;
    }
    bool is_done = try_emulate_insn(insn) || execute_natively(insn, event);
    if (insn->flags & (INSN_STATUS | INSN_SYSTEM))
        interpret_invalidate_fetches();
    if (is_done && (insn->flags & (INSN_EXCLUSIVE | INSN_SKIPPED)) == INSN_EXCLUSIVE)
        exclusive_after_step(insn);
    return is_done;
}

bool execute_in_software(const struct insn *insn)
{
    if (insn->flow > FLOW_INDIRECT ||
        insn->flags & ~(INTERPRETED_FLAGS | INSN_SKIPPED | INSN_CALL))
        return false;
    return interpret_fetched_instruction(insn) || try_emulate_insn(insn);
}
