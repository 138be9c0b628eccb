# make [BOARD=] [WAIT=0]                build the stub and the LED kernel, for one of
#                                       pi1 (default), pi2, pi3, pi4 and pi4-32
# make FEATURES=["NAME..."]             the core stub, with only those features
# make debug [ELF=] [PORT=] [BOARD=]    open GDB; with no PORT, on an emulated board
# make lab N=3 [PORT=] [BOARD=]         open a lab; N is a number or a directory
# make sdcard [BITS=64] [FIRMWARE=]     write a card's files to build/sdcard
# make install [PREFIX=], make dist     install, or pack, the pistub command
# make test-fresh [ARGS=12|13]          the README's commands on a minimal Debian
# make test, test-all, test-quick, coverage, lint, bench, soak, fuzz, mutate, clean
#
# host/pistub/cli/ and devtools/ implement the targets. Each installs what it needs.

# Values reach the shell through the environment, so a path needs no quoting.
option = $(if $($2),$1 "$$$2")
BOARD_OPTION := $(call option,--board,BOARD)
export PREFIX ?= /usr/local
export CARD ?= build/sdcard

include stub/build.mk

ifeq ($(shell command -v $(CROSS)gcc),)
$(STUB_OBJECTS) $(KERNEL_OBJECTS) $(OUT)/stub.ld: | compiler
endif

.PHONY: compiler debug lab sdcard install dist lint bench soak fuzz mutate clean
.PHONY: test test-all test-quick test-fresh coverage

compiler:
	@./pistub compiler --board $(BOARD)

debug:
	@exec ./pistub debug $(call option,,ELF) $(call option,--port,PORT) $(BOARD_OPTION)

# `make lab 3` means `make lab N=3`.
ifeq ($(firstword $(MAKECMDGOALS)),lab)
LAB_NUMBER := $(filter $(addsuffix %,0 1 2 3 4 5 6 7 8 9),$(word 2,$(MAKECMDGOALS)))
ifdef LAB_NUMBER
export N := $(LAB_NUMBER)
.PHONY: $(LAB_NUMBER)
$(LAB_NUMBER): ; @:
endif
endif

lab:
	@exec ./pistub lab $(call option,,N) $(call option,--port,PORT) $(BOARD_OPTION)

sdcard: export BITS ?= $(WORD_BITS)
sdcard:
	@./pistub sdcard "$$CARD" --bits "$$BITS" $(call option,--firmware,FIRMWARE)

install:
	@./pistub install "$$DESTDIR$$PREFIX" $(BOARD_OPTION)

dist:
	@./pistub dist $(BOARD_OPTION)

test:
	@./pistub python pytest -q -n auto --sample-boards

test-all:
	@./pistub python pytest -q -n auto

test-quick:
	@./pistub python pytest -q -n auto --sample-boards -m quick

test-fresh:
	@./pistub test-fresh $(ARGS)

coverage:
	@./pistub python unit.line_coverage

lint:
	@./pistub lint

bench soak fuzz:
	@./pistub python $@ $(ARGS)

mutate:
	@./pistub python strict $(ARGS)

clean:
	rm -rf $(BUILD) .mypy_cache .pytest_cache .hypothesis

# For `make lint`: what the stub is built from, and how its C is compiled.
.PHONY: stub-sources compile-flags
stub-sources:
	@echo $(STUB_SOURCES)

compile-flags:
	@echo $(filter %.c,$(STUB_SOURCES) $(KERNEL_SOURCES))
	@echo --target=$(CROSS:-=) $(filter-out -MMD -MP,$(COMMON_FLAGS)) $(FEATURE_FLAGS)
