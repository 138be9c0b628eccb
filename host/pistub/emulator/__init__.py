"""An emulated Pi with a serial port, which boots the image that goes on the card."""
