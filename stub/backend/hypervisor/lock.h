// The one lock, which protects all of the stub's data while several cores run.
#pragma once

// `number` is the calling core's.
void smp_lock(unsigned number);
void smp_unlock(unsigned number);
