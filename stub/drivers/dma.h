// The DMA channels that the firmware leaves to the ARM.
#pragma once

#include "base/base.h"

// `channel_mask` is the response to TAG_DMA_CHANNELS. No channel is accessed before
// this.
void dma_init(uint32_t channel_mask);
// Stops and resets those channels. Returns when their writes are complete.
void dma_reset(void);
