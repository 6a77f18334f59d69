"""SICK telegrams in packet captures and in text."""

import struct
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from empvit.scans.sources import ReadOptions, read_scans
from mmship.errors import UserError

SWEEPS = np.random.default_rng(0).integers(16, 60_000, (10, 60))
LINK_HEADERS = {
    1: bytes(12) + b"\x81\0\0\x05\x08\0",  # Ethernet with a VLAN tag
    0: b"\x02\0\0\0",  # loopback on Windows and macOS
    101: b"",
    113: bytes(14) + b"\x08\0",  # tcpdump -i any
    276: b"\x08\0" + bytes(18),
}


@pytest.fixture
def frames(telegram):
    return lambda binary=True: [telegram(raw, binary, clock=40_000 * index) for index, raw in enumerate(SWEEPS)]


def packet(sequence, data, host=1, client=50_000, port=2112, flags=0x18):
    tcp = struct.pack(">HHIIBBHHH", port, client, sequence % 2**32, 0, 0x50, flags, 8192, 0, 0) + data
    return struct.pack(">BBHIBBH8B", 0x45, 0, 20 + len(tcp), 0, 64, 6, 0, 10, 0, 0, host, 10, 0, 0, 99) + tcp


def packets(stream, first=1, size=100, **ends):
    return [packet(first + start, stream[start : start + size], **ends) for start in range(0, len(stream), size)]


def pcap(found, link=1, order="<"):
    records = (
        struct.pack(f"{order}4I", 0, 0, *[len(LINK_HEADERS[link] + ip)] * 2) + LINK_HEADERS[link] + ip for ip in found
    )
    return struct.pack(f"{order}IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, link) + b"".join(records)


def pcapng(found, links=(1,)):
    """The packets are on the last of the interfaces."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    blocks = [block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))]
    blocks += [block(1, struct.pack("<HHI", link, 0, 65535)) for link in links]
    for data in (LINK_HEADERS[links[-1]] + ip for ip in found):
        blocks.append(block(6, struct.pack("<5I", len(links) - 1, 0, 0, len(data), len(data)) + data))
    return b"".join(blocks)


def ranges_in(data, name="capture.pcap", **options):
    Path(name).write_bytes(data)
    return [(scan.ranges * 1000).round().tolist() for scan in read_scans(name, ReadOptions(**options))]


@pytest.mark.parametrize("link", LINK_HEADERS)
def test_every_link_layer_in_both_formats(frames, link):
    found = packets(b"".join(frames()))
    for capture in (pcap(found, link), pcap(found, link, ">"), pcapng(found, [link]), pcapng(found, [1, link])):
        assert ranges_in(capture, "any.dat") == SWEEPS.tolist()


def test_ten_whole_scans_with_their_times(mmship, telegram):
    stream = b"".join(telegram([8000] * 1141, clock=40_000 * index) for index in range(10))
    Path("capture.pcap").write_bytes(pcap(packets(stream, size=1460)))
    printed = mmship("scans", "capture.pcap")
    assert (len(printed.out.splitlines()), printed.err) == (1 + 10 * 1141, "")
    assert list(read_scans("capture.pcap"))[-1].time == pytest.approx(0.36)


@pytest.mark.parametrize("seed", range(10))
def test_segments_in_any_order_and_sent_again_among_other_traffic(frames, seed, capsys):
    rng, stream, first = np.random.default_rng(seed), b"".join(frames(seed % 2)), 2**32 - 1000
    cuts = [0, *np.unique(rng.integers(1, len(stream), 40)).tolist(), len(stream)]
    found = [packet(first + start, stream[start:stop]) for start, stop in pairwise(cuts)]
    found += packets(stream, first, 333)[::2] + packets(rng.bytes(900), host=7, port=80)[::2]
    assert ranges_in(pcap([found[index] for index in rng.permutation(len(found))])) == SWEEPS.tolist()
    assert not capsys.readouterr().err


def test_a_long_capture_is_released_as_it_goes(frames, monkeypatch):
    monkeypatch.setattr("empvit.scans.captures._HELD_SEGMENTS", 3)
    found = packets(b"".join(frames()))
    found[10], found[12] = found[12], found[10]
    assert ranges_in(pcap(found + found[:2])) == SWEEPS.tolist()


def test_reconnections_and_two_clients_give_each_scan_once(frames):
    early, late = b"".join(frames()[:5]), b"".join(frames()[5:])
    for again in (packets(late, client=50_001), [packet(0, b"", flags=0x12), *packets(late)], packets(late, 2**31)):
        assert ranges_in(pcap(packets(early) + again)) == SWEEPS.tolist()
    both = zip(frames(), frames(False), strict=True)
    found = [
        ip for index, (b, a) in enumerate(both) for ip in (packet(999 * index, b), packet(999 * index, a, port=2111))
    ]
    assert ranges_in(pcap(found)) == SWEEPS.tolist()


def test_two_scanners_need_a_choice(frames):
    capture = pcap(packets(b"".join(frames()[:4])) + packets(b"".join(frames()[4:]), host=2))
    with pytest.raises(UserError, match=r"--topic; it has: 10.0.0.1, 10.0.0.2"):
        ranges_in(capture)
    assert ranges_in(capture, topic="10.0.0.2") == SWEEPS[4:].tolist()


@pytest.mark.parametrize("binary", [True, False])
def test_a_lost_segment_costs_only_its_scan(frames, binary, capsys):
    found = packets(b"".join(frames(binary)))
    assert ranges_in(pcap(found[:-2] + found[-1:])) == SWEEPS[:-1].tolist()
    assert "gap in a TCP stream (1)" in capsys.readouterr().err


def test_a_capture_without_a_scanner_says_so():
    with pytest.raises(UserError, match="no LMDscandata telegram in its TCP traffic"):
        ranges_in(pcap(packets(b"GET / HTTP/1.1", port=80)))


@pytest.mark.parametrize("save", [pcap, pcapng])
def test_a_damaged_capture_gives_scans_or_a_user_error(frames, save):
    rng, whole = np.random.default_rng(0), np.frombuffer(save(packets(b"".join(frames()[:3]))), np.uint8)
    for _ in range(100):
        damaged = whole[: rng.integers(len(whole) // 2, len(whole))].copy()
        damaged[rng.integers(4, len(damaged), 3)] = rng.integers(0, 256, 3)
        try:
            assert len(ranges_in(damaged.tobytes())) <= 3
        except UserError as error:
            assert "capture.pcap" in str(error)


@pytest.mark.parametrize(
    "line, encoding",
    [
        ("{}\n", "utf-8"),
        ("{}\r\n", "utf-8-sig"),
        ("\x02{}\x03\r\n", "utf-16"),
        ("\x02{}\n", "utf-8"),
        ("12:00:01.040 Send: <STX>sRN LMDscandata<ETX>\r\n12:00:01.041 Receive: <STX>{}<ETX>\r\n", "cp1252"),
        ("[2026-05-01 12:00:01] b'\\x02{}\\x03'\n", "utf-8"),
        ('1700000000.04,"{}"\r', "utf-8"),
        ("^B{}^C", "utf-8"),
        ("☻{}♥", "utf-8"),
    ],
)
def test_telegrams_as_terminals_and_loggers_save_them(frames, line, encoding, monkeypatch):
    monkeypatch.setattr("empvit.scans.sources._CHUNK_BYTES", 1501)
    text = "PuTTY log, Kai Süd\nsEA LMDscandata 1\n" + "".join(
        line.format(sent[1:-1].decode()) for sent in frames(False)
    )
    for name in ("lines.txt", "lines.log", "lines.csv"):
        assert ranges_in(text.encode(encoding), name) == SWEEPS.tolist()


def test_telegrams_split_into_cells_and_a_line_cut_short(frames, capsys):
    text = b"\n".join(sent[1:-1].replace(b" ", b";") for sent in frames(False))
    assert ranges_in(text[:-250], "lines.csv") == SWEEPS[:-1].tolist()
    assert "malformed scan telegram (1)" in capsys.readouterr().err


@pytest.mark.parametrize("binary", [True, False])
def test_dumps_of_hexadecimal_bytes(frames, binary):
    stream = b"".join(frames(binary))
    logged = "".join(f"12:00:01 RX {sent.hex(' ').upper()}\r\n" for sent in frames(binary))
    dumped = "".join(f"{at:08x}  {stream[at : at + 16].hex(' ')}  |....|\n" for at in range(0, len(stream), 16))
    assert ranges_in(logged.encode(), "a.log") == ranges_in(dumped.encode(), "a.txt") == SWEEPS.tolist()


def test_another_format_gets_the_list_of_formats():
    with pytest.raises(UserError, match=r"mmship reads SICK logs.*PCD"):
        ranges_in(b"LASF" + bytes(200), "cloud.las")
