"""The strict model, which checks the real image against the hardware's rules."""
