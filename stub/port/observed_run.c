#include "port/observed_run.h"

struct observed_run observed_run;
