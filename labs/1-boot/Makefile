SOURCES := boot.S main.S exercise.S
include ../common/lab.mk
