#include "backend/hypervisor/core.h"

struct core cores[CPU_MAX_CORES];
volatile uint32_t woken_cores;
volatile bool are_all_cores_running;
