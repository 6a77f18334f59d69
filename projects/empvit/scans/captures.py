"""SICK telegrams in the TCP traffic of a packet capture (pcap or pcapng)."""

import heapq
import struct
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import dpkt

from empvit.scans.cola import Telegram, Unframer
from empvit.scans.lmd_scandata import Measurement, decode_telegrams, timed_scans
from empvit.scans.scan import Scan, Skips
from mmship.errors import UserError

_SOPAS_PORTS = (2111, 2112)
_SEQUENCE_PERIOD = 2**32
_LONGEST_JUMP = 2**24  # bytes; a sequence number further off belongs to a new connection between the same ports
_HELD_SEGMENTS = 4096  # how long a late segment is waited for: about a minute of one scanner
_REMEMBERED_SCANS = 100
_LINK_LAYERS = {
    dpkt.pcap.DLT_EN10MB: dpkt.ethernet.Ethernet,
    dpkt.pcap.DLT_LINUX_SLL: dpkt.sll.SLL,
    dpkt.pcap.DLT_LINUX_SLL2: dpkt.sll2.SLL2,
    dpkt.pcap.DLT_NULL: dpkt.loopback.Loopback,
    dpkt.pcap.DLT_IPV4: dpkt.ip.IP,
    dpkt.pcap.DLT_IPV6: dpkt.ip6.IP6,
}
_IP_VERSIONS = {dpkt.ip.IP: 4, dpkt.ip6.IP6: 6}


class _Stream:
    """One direction of a TCP connection. Segments go in as captured, and come out in order, each byte once."""

    def __init__(self, sender: str, sequence: int) -> None:
        self.sender = sender
        self.arrival = 0.0
        """When the segment that was released last had been captured."""
        self._held: list[tuple[int, float, bytes]] = []
        self._latest = sequence
        self._end: int | None = None

    def distance_to(self, sequence: int) -> int:
        half = _SEQUENCE_PERIOD // 2
        return (sequence - self._latest + half) % _SEQUENCE_PERIOD - half

    def hold(self, sequence: int, arrival: float, data: bytes) -> None:
        self._latest += self.distance_to(sequence)
        heapq.heappush(self._held, (self._latest, arrival, data))

    def release(self) -> Iterator[bytes]:
        """What is new in the earliest held segment. An empty chunk marks a gap before it."""
        start, self.arrival, data = heapq.heappop(self._held)
        end = start if self._end is None else self._end
        if start > end:
            yield b""
        if new := data[max(end - start, 0) :]:
            yield new
        self._end = max(end, start + len(data))


def _ip_packet(frame: bytes, layers: Iterable[type]) -> dpkt.Packet | None:
    for layer in layers:
        with suppress(dpkt.Error, struct.error, IndexError, AttributeError):  # dpkt raises all of these
            packet = layer(frame)
            packet = packet if layer in _IP_VERSIONS else packet.data
            if type(packet) in _IP_VERSIONS and packet.v == _IP_VERSIONS[type(packet)]:
                return packet
    return None


def _tcp_packets(path: Path, skips: Skips) -> Iterator[tuple[float, dpkt.Packet]]:
    with path.open("rb") as file:
        try:
            reader = dpkt.pcap.UniversalReader(file)
            # A pcapng file may mix link layers, and dpkt tells only the first.
            declared = _LINK_LAYERS.get(reader.datalink())
            layers = sorted(_LINK_LAYERS.values(), key=lambda layer: layer is not declared)
            for arrival, frame in reader:
                if (packet := _ip_packet(frame, layers)) is not None and isinstance(packet.data, dpkt.tcp.TCP):
                    yield float(arrival), packet
        except dpkt.Error, struct.error, ValueError:
            skips["damaged end of the capture"] += 1


def _chunks(path: Path, skips: Skips) -> Iterator[tuple[_Stream, bytes]]:
    """The bytes of every stream, in about the order of their capture."""
    streams: dict[tuple[bytes, int, bytes, int], _Stream] = {}
    waiting: deque[_Stream] = deque()
    for arrival, packet in _tcp_packets(path, skips):
        segment = packet.data
        ends = (packet.src, segment.sport, packet.dst, segment.dport)
        if segment.flags & dpkt.tcp.TH_SYN:
            streams.pop(ends, None)
        elif segment.data and not segment.flags & dpkt.tcp.TH_RST:
            if ends not in streams or abs(streams[ends].distance_to(segment.seq)) > _LONGEST_JUMP:
                port = "" if segment.sport in _SOPAS_PORTS else f":{segment.sport}"
                streams[ends] = _Stream(f"{ip_address(packet.src)}{port}", segment.seq)
            streams[ends].hold(segment.seq, arrival, segment.data)
            waiting.append(streams[ends])
        if len(waiting) > _HELD_SEGMENTS:
            stream = waiting.popleft()
            yield from ((stream, chunk) for chunk in stream.release())
    for stream in waiting:
        yield from ((stream, chunk) for chunk in stream.release())


def _telegrams(path: Path, skips: Skips) -> Iterator[tuple[_Stream, Telegram]]:
    unframers: dict[_Stream, Unframer] = defaultdict(lambda: Unframer(skips))
    speaking: set[_Stream] = set()  # gaps in other traffic do not matter
    for stream, chunk in _chunks(path, skips):
        if not chunk and stream in speaking:
            skips["gap in a TCP stream"] += 1
        for telegram in unframers[stream].feed(chunk):
            speaking.add(stream)
            yield stream, telegram
    for stream, unframer in unframers.items():
        yield from ((stream, telegram) for telegram in unframer.feed(b""))


def _measurements(path: Path, skips: Skips, scanner: str | None) -> Iterator[Measurement]:
    """Those of one scanner, each once, however many clients it serves."""
    senders: set[str] = set()
    recent: deque[tuple[tuple[int, bytes], _Stream]] = deque(maxlen=_REMEMBERED_SCANS)
    for stream, telegram in _telegrams(path, skips):
        for measurement in decode_telegrams([telegram], skips):
            senders.add(stream.sender)
            is_chosen = stream.sender == scanner if scanner else len(senders) == 1
            identity = (measurement.reading.counter, measurement.ranges.tobytes())
            if is_chosen and not any(seen == identity and other is not stream for seen, other in recent):
                recent.append((identity, stream))
                yield measurement._replace(reading=measurement.reading._replace(arrival=stream.arrival or None))
    if not senders and not skips:
        raise UserError(f"{path}: this packet capture has no LMDscandata telegram in its TCP traffic")
    if senders and (scanner not in senders if scanner else len(senders) > 1):
        raise UserError(f"{path}: choose one scanner with --topic; it has: {', '.join(sorted(senders))}")


def read_capture(path: Path, skips: Skips, scanner: str | None = None) -> Iterator[Scan]:
    """Scans timed in seconds from the first. `scanner` is an address, needed only if there are several."""
    return timed_scans(_measurements(path, skips, scanner))
