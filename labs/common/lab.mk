# Builds a lab's program: `make OUT=directory [BOARD=pi2]` writes directory/lab.elf.
# The lab's own Makefile sets SOURCES first.
#
# A lab outside labs/ has no ../common. pistub then passes this directory twice: with
# -I, which resolves each `include`, and as PISTUB_COMMON, which resolves the sources.

BOARD ?= pi1
# Paths reach the shell through the environment, so they may contain any character.
export OUT ?= .
export PISTUB_COMMON := ../common

-include ../../boards/$(BOARD).mk
ifndef CPU_FLAGS
$(error No board '$(BOARD)'. BOARD is the name of a file in boards/, such as pi1)
endif

resolve_path = $(or $(wildcard $1),$(patsubst ../common/%,"$$PISTUB_COMMON"/%,$1))

# Always rebuilt: that is fast, and make cannot track an OUT that contains spaces.
.PHONY: lab
lab:
	mkdir -p "$$OUT"
	$(CROSS)gcc $(CPU_FLAGS) $(PROGRAM_LINK_FLAGS) -DPERIPHERALS=$(PERIPHERAL_BASE) \
		-DLED_PIN=$(EMULATED_LED_PIN) -g -O0 -Wall -Wextra -ffreestanding -nostdlib \
		-T $(call resolve_path,../common/lab.ld) \
		-Wl,-Ttext=$(LOAD_ADDRESS),--build-id=none \
		$(foreach source,$(SOURCES),$(call resolve_path,$(source))) \
		-lgcc -o "$$OUT/lab.elf"
