SOURCES := ../common/kernel_start.S main.c mmu.c exercise.c
include ../common/lab.mk
