// The variables that port/ declares for every back end.

#include "port/board.h"
#include "port/boot.h"
#include "port/callbacks.h"
#include "port/cpu.h"
#include "port/memory.h"

struct board_info board_info;
struct boot_args boot_args;
struct callbacks callbacks;
struct cpu_state *cpu;
struct memory_map memory_map;
