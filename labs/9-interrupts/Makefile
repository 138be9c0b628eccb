TIMER_DRIVER = $(if $(filter pi4-32,$(BOARD)),generic_timer.c,system_timer.c)
SOURCES = ../common/kernel_start.S vectors.S main.c $(TIMER_DRIVER) checks.c exercise.S
include ../common/lab.mk
