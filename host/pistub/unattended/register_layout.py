"""Finds each register's number and size in the stub's target description."""

import re

from pistub.proxy.target_description import read_target_xml
from pistub.rsp.packets import SendRequest

WHOLE_DESCRIPTION_REQUEST = b"qXfer:features:read:target.xml:0,100000"
REGISTER_ELEMENT = re.compile(rb"<reg name='([^']*)' bitsize='(\d+)'")


def read_register_layout(send_request: SendRequest) -> dict[str, tuple[int, int]]:
    """Returns (number, size in bytes) by name."""
    xml = read_target_xml(send_request, WHOLE_DESCRIPTION_REQUEST)
    return {
        name.decode(): (number, int(bit_count) // 8)
        for number, (name, bit_count) in enumerate(REGISTER_ELEMENT.findall(xml))
    }
