"""Operations on integers of a fixed width."""


def sign_extend(value: int, bits: int) -> int:
    value %= 1 << bits
    return value - (1 << bits) if value >> (bits - 1) else value
