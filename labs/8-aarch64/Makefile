SOURCES := start.S main.S subtract.S exercise.S
BOARD := pi3
include ../common/lab.mk
