# `make OUT=directory` writes powerpc.elf, mips.elf and riscv.elf there.

OUT ?= .

powerpc_TARGET := --target=powerpc-linux-gnu
mips_TARGET := --target=mips-linux-gnu -mno-abicalls -G0
riscv_TARGET := --target=riscv32-linux-gnu -mno-relax

.PHONY: all powerpc mips riscv
all: powerpc mips riscv

powerpc mips riscv:
	mkdir -p "$(OUT)"
	clang $($@_TARGET) -gdwarf-4 -O1 -Wall -Wextra -fno-pic -ffreestanding -nostdlib \
		-static -fuse-ld=lld -Wl,--entry=_start main.c -o "$(OUT)/$@.elf"
