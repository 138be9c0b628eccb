SOURCES := kernel.S main.S
include ../common/lab.mk
