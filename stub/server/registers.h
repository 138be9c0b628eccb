// Packets that read and write registers.
#pragma once

// Appends a register's value to the reply, as hex in the CPU's byte order.
void reply_put_register(unsigned number);
