"""Tracks the state of the UART pins and the LED from the program's writes.

QEMU does not model pin functions: it gives each UART a character device of its own.
"""

import enum
import struct
from collections.abc import Callable

from pistub import peripherals
from pistub.boards import EXPANDER_FIRST_PIN, Led
from pistub.peripherals import GPCLR0, GPFSEL0, GPFSEL5, GPSET0

MESSAGE_ADDRESS_MASK = 0x3FFFFFF0  # removes the bus alias and the mailbox channel
TAG_SET_GPIO_STATE = 0x38041
PROPERTY_MESSAGE = struct.Struct("<8xI8xII")  # the first tag and its first two values


class Uart(enum.Enum):
    """In the order of QEMU's -serial options."""

    PL011 = (peripherals.FSEL_ALT0, peripherals.PL011_DR)
    MINI = (peripherals.FSEL_ALT5, peripherals.AUX_MU_IO)

    def __init__(self, pin_function: int, data_register: int) -> None:
        self.pin_function = pin_function
        self.data_register = data_register


UART_BY_PIN_FUNCTION = {uart.pin_function: uart for uart in Uart}


class Pins:
    def __init__(self, led: Led, read_ram: Callable[[int, int], bytes]) -> None:
        self._led = led
        self._read_ram = read_ram
        self._gpfsel_values: dict[int, int] = {}  # by offset
        self._led_level = 0
        self._is_led_driven = False
        self.tx_uart: Uart | None = None
        self.rx_uart: Uart | None = None

    @property
    def is_led_lit(self) -> bool:
        return self._is_led_driven and self._led_level == self._led.lit_level

    def handle_write(self, offset: int, value: int) -> None:
        is_on_expander = self._led.pin >= EXPANDER_FIRST_PIN
        bank, bit = divmod(self._led.pin, peripherals.PINS_PER_BANK)
        if GPFSEL0 <= offset <= GPFSEL5:
            self._gpfsel_values[offset] = value
            self.tx_uart = self._get_uart(peripherals.UART_TX_PIN)
            self.rx_uart = self._get_uart(peripherals.UART_RX_PIN)
            is_output = self._get_function(self._led.pin) == peripherals.FSEL_OUTPUT
            self._is_led_driven = is_on_expander or is_output
        elif is_on_expander:
            if offset == peripherals.MAILBOX_WRITE:
                self._handle_property_message(value & MESSAGE_ADDRESS_MASK)
        elif offset in (GPSET0 + 4 * bank, GPCLR0 + 4 * bank) and value >> bit & 1:
            self._led_level = int(offset < GPCLR0)

    def _get_uart(self, pin: int) -> Uart | None:
        return UART_BY_PIN_FUNCTION.get(self._get_function(pin))

    def _get_function(self, pin: int) -> int:
        value = self._gpfsel_values.get(peripherals.get_gpfsel_offset(pin), 0)
        return peripherals.get_pin_function(value, pin)

    def _handle_property_message(self, address: int) -> None:
        message = self._read_ram(address, PROPERTY_MESSAGE.size)
        if len(message) == PROPERTY_MESSAGE.size:
            tag, pin, level = PROPERTY_MESSAGE.unpack(message)
            if (tag, pin) == (TAG_SET_GPIO_STATE, self._led.pin):
                self._led_level = level
