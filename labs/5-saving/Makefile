SOURCES := ../common/start.S main.S library.S square.S exercise.S
include ../common/lab.mk
