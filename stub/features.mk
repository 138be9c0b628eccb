# Chooses the optional features: `make FEATURES="record watchpoints"`.

ALL_FEATURES := $(filter-out common,$(notdir $(wildcard stub/features/*)))
# These work around one processor's limits. Each board.mk names those that it needs.
BOARD_SPECIFIC_FEATURES := irq_starvation shared_uart trap_emulate
AVAILABLE_FEATURES := $(filter-out $(BOARD_SPECIFIC_FEATURES),$(ALL_FEATURES)) \
	$(BOARD_FEATURES)
FEATURES ?= $(AVAILABLE_FEATURES)
ifneq ($(filter-out $(AVAILABLE_FEATURES),$(FEATURES)),)
$(error $(BOARD) has no feature '$(filter-out $(AVAILABLE_FEATURES),$(FEATURES))'. \
	FEATURES is a list of: $(sort $(AVAILABLE_FEATURES)))
endif
# shared_uart inserts its traps through trap_emulate.
LINKED_FEATURES := $(sort $(FEATURES) $(if $(filter shared_uart,$(FEATURES)),trap_emulate))
OMITTED_FEATURES := $(filter-out $(LINKED_FEATURES),$(sort $(AVAILABLE_FEATURES)))
FEATURE_FLAGS := $(foreach name,$(ALL_FEATURES), \
	-DWITH_$(name)=$(if $(filter $(name),$(LINKED_FEATURES)),1,0))
