SOURCES := ../common/start.S main.S exercise.S
include ../common/lab.mk
