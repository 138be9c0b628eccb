#include "branch_predictor.h"

#include "table_walk.h"

#define SCTLR_PREDICTION BIT(11)

static uint64_t control;
static bool is_stale;

void branch_predictor_reset(void)
{
    control = 0;
    is_stale = false;
}

void branch_predictor_on_control(uint64_t sctlr)
{
    is_stale |= !is_cortex() && (control ^ sctlr) & SCTLR_MMU;
    control = sctlr;
}

void branch_predictor_on_flush(void)
{
    is_stale = false;
}

void branch_predictor_on_branch(const struct core *core)
{
    if (is_stale && control & SCTLR_PREDICTION)
        report_violation(core, false, "branch-predictor",
                         "a branch follows a switch of the MMU, with no flush between");
}
