// Leaves a DMA channel busy, I2C on GPIO0 and an unread mailbox response.
#include <stdint.h>

#define REGISTER(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))
#define DMA_CS(channel) REGISTER(0x7000 + 0x100 * (channel))
#define DMA_CONTROL_BLOCK(channel) REGISTER(0x7004 + 0x100 * (channel))
#define MAILBOX_STATUS REGISTER(0xB898)
#define MAILBOX_WRITE REGISTER(0xB8A0)
#define GPFSEL0 REGISTER(0x200000)
#define ARM_CHANNEL 5 // under QEMU the ARM has 2 to 5
#define FIRMWARE_CHANNEL 1
#define DMA_INTERRUPT_ENABLE 1
#define PROPERTY_CHANNEL 8
#define ALT0 4

static uint32_t words[2];
static volatile _Alignas(32) uint32_t control_block[8];
static volatile _Alignas(16) uint32_t message[7] = {28, 0, 0x10002, 4};

struct {
    uint32_t dma_status, dma_block, firmware_dma_block, mailbox_status;
} initial, changed;

static void read_state(volatile typeof(initial) *state)
{
    state->dma_status = DMA_CS(ARM_CHANNEL);
    state->dma_block = DMA_CONTROL_BLOCK(ARM_CHANNEL);
    state->firmware_dma_block = DMA_CONTROL_BLOCK(FIRMWARE_CHANNEL);
    state->mailbox_status = MAILBOX_STATUS;
}

__attribute__((noipa)) void finish(void)
{
}

int main(void)
{
    read_state(&initial);
    control_block[0] = DMA_INTERRUPT_ENABLE;
    control_block[1] = (uintptr_t)&words[0];
    control_block[2] = (uintptr_t)&words[1];
    control_block[3] = sizeof words[0];
    DMA_CONTROL_BLOCK(ARM_CHANNEL) = (uintptr_t)control_block;
    DMA_CS(ARM_CHANNEL) = 1;
    // QEMU ends a transfer at once, so a loaded control block represents a running one.
    DMA_CONTROL_BLOCK(ARM_CHANNEL) = (uintptr_t)control_block;
    DMA_CONTROL_BLOCK(FIRMWARE_CHANNEL) = (uintptr_t)control_block;
    MAILBOX_WRITE = (uintptr_t)message + PROPERTY_CHANNEL;
    GPFSEL0 = ALT0;
    read_state(&changed);
    finish();
    return 0;
}
