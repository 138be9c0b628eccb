// The part of QEMU's TCG plugin interface, version 4, that the model calls. Debian
// ships no header for it. Handles and enumerations are plain pointers and integers.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define QEMU_API_VERSION 4
#define QEMU_CALLBACK_READS_REGISTERS 1
#define QEMU_LOADS_AND_STORES 3

struct qemu_register {
    void *handle;
    const char *name, *feature;
};

struct qemu_access_value {
    int size_log2;
    union {
        uint8_t byte;
        uint16_t halfword;
        uint32_t word;
        uint64_t doublewords[2];
    };
};

typedef void qemu_core_callback(uint64_t plugin, unsigned core_index);
typedef void qemu_block_callback(uint64_t plugin, void *block);
typedef void qemu_instruction_callback(unsigned core_index, void *context);
typedef void qemu_access_callback(unsigned core_index, uint32_t access,
                                  uint64_t address, void *context);

// The plugin's entry point.
int qemu_plugin_install(uint64_t plugin, const void *info, int argument_count,
                        char **arguments);

void qemu_plugin_register_vcpu_init_cb(uint64_t plugin, qemu_core_callback *callback);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin,
                                           qemu_block_callback *callback);
void qemu_plugin_register_vcpu_insn_exec_cb(void *instruction,
                                            qemu_instruction_callback *callback,
                                            int flags, void *context);
void qemu_plugin_register_vcpu_mem_cb(void *instruction, qemu_access_callback *callback,
                                      int flags, int directions, void *context);

size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
size_t qemu_plugin_insn_data(const void *instruction, void *buffer, size_t capacity);
void *qemu_plugin_insn_haddr(const void *instruction);

unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);
struct qemu_access_value qemu_plugin_mem_get_value(uint32_t access);

// Both are about the core that is making the callback.
GArray *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(void *handle, GByteArray *buffer);
