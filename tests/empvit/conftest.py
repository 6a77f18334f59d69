import struct

import numpy as np
import pytest

from empvit.scans.cola import frame


@pytest.fixture(scope="session")
def telegram():
    def make(raw, binary=True, scale=1.0, start=-50_000, step=1667, clock=0):
        """An LMDscandata frame with 8-bit RSSI, from the Telegram Listing's fields."""

        def channel(name, factor, code, values):
            bits = struct.unpack(">I", struct.pack(">f", factor))[0]
            return [
                ("H", 1),
                ("5s", name),
                ("I", bits),
                ("I", 0),
                ("I", start % 2**32),
                ("H", step),
                ("H", len(values)),
                *((code, int(v)) for v in values),
            ]

        header = list(
            zip("HHIBBHHIIBBBBHIIH", [1, 1, 7, 0, 0, 1, 1, clock, 0, 0, 0, 0, 0, 0, 2500, 540, 0], strict=True)
        )
        fields = header + channel(b"DIST1", scale, "H", raw) + channel(b"RSSI1", 1.0, "B", np.arange(len(raw)) % 256)
        if binary:
            return frame(b"sSN LMDscandata " + b"".join(struct.pack(f">{code}", value) for code, value in fields), True)
        return frame(
            b"sSN LMDscandata " + b" ".join(value if code == "5s" else b"%X" % value for code, value in fields),
            False,
        )

    return make
