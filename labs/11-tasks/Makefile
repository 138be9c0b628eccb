SOURCES := ../common/kernel_start.S main.c scheduler.c switch.S exercise.c
include ../common/lab.mk
