SOURCES := ../common/start.S main.c exercise.S
include ../common/lab.mk
