"""Generates C functions with random signatures, and calls with known values."""

import random
from dataclasses import dataclass

INTEGER_SIZES = {"unsigned char": 1, "short": 2, "int": 4, "long": 4, "long long": 8}
INTEGERS, FLOATS = [*INTEGER_SIZES], ["float", "double"]
SCALARS = INTEGERS + FLOATS

# The compiler may call it to copy a struct.
MEMCPY_SOURCE = """
void *memcpy(void *destination, const void *source, __SIZE_TYPE__ size)
{
    while (size--)
        ((char *)destination)[size] = ((const char *)source)[size];
    return destination;
}
"""


@dataclass
class Value:
    type: str
    initializer: str
    numbers: list  # those that GDB prints for it, in order

    @property
    def expression(self):
        return f"({self.type}){self.initializer}"


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.typedefs = []

    def make_scalar(self, type_):
        if type_ in FLOATS:
            number = self.random.randrange(1, 40000) + 0.25
            return Value(type_, str(number), [number])
        bits = 8 * INTEGER_SIZES[type_] - 1
        number = self.random.randrange(1 << bits - 1, 1 << bits)
        if type_ != "unsigned char" and self.random.random() < 0.3:
            number = -number
        return Value(type_, f"{number}LL", [number])

    def make_struct(self, is_nested=False):
        """Favours the conventions' special cases: homogeneous floats, two members."""
        choose = self.random.choice
        types = choose([["float"], ["double"], INTEGERS, SCALARS, SCALARS])
        members, values = [], []
        for index in range(choose([1, 1, 2, 2, 2, 3, 4, 5])):
            sample, type_, bounds = self.random.random(), choose(types), ""
            if sample < 0.1 and not is_nested:
                value = self.make_struct(is_nested=True)
            elif sample < 0.25 and type_ != "unsigned char":
                items = [self.make_scalar(type_) for _ in range(choose([1, 2, 3]))]
                value, bounds = make_aggregate(type_, items), f"[{len(items)}]"
            else:
                value = self.make_scalar(type_)
            members.append(f"{value.type} m{index}{bounds};")
            values.append(value)
        name = f"T{len(self.typedefs)}"
        self.typedefs.append(f"typedef struct {{ {' '.join(members)} }} {name};")
        return make_aggregate(name, values)

    def make_value(self, types):
        if self.random.random() < 0.3:
            return self.make_struct()
        return self.make_scalar(self.random.choice(types))

    def make_signature(self):
        """Returns (result, arguments). Some exhaust the registers of one class."""
        types = self.random.choice([SCALARS, INTEGERS, FLOATS])
        count = self.random.choice([1, 2, 3, 5, 8, 12, 16])
        return self.make_value(SCALARS), [self.make_value(types) for _ in range(count)]


def make_aggregate(type_, values):
    initializer = "{" + ", ".join(value.initializer for value in values) + "}"
    return Value(type_, initializer, [n for value in values for n in value.numbers])


def generate_program(seed, function_count):
    """Returns C source, and (result, arguments) for each function f0, f1, ..."""
    generator = Generator(seed)
    signatures = [generator.make_signature() for _ in range(function_count)]
    lines = [*generator.typedefs, MEMCPY_SOURCE]
    for index, (result, arguments) in enumerate(signatures):
        parameters = ", ".join(f"{a.type} a{i}" for i, a in enumerate(arguments))
        expressions = ", ".join(argument.expression for argument in arguments)
        lines.append(f"{result.type} f{index}({parameters})")
        lines.append(f"{{ return {result.expression}; }}")
        lines.append(f"void call{index}(void) {{ f{index}({expressions}); }}")
    calls = " ".join(f"call{index}();" for index in range(function_count))
    lines.append(f"void _start(void) {{ {calls} __builtin_trap(); }}")
    return "\n".join(lines) + "\n", signatures
