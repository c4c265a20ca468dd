"""Times `nros-safety check` on every capture format, beside one pass of awk over the candump log.

Usage: check.py COMMAND [MILLIONS_OF_FRAMES]...
"""

import binascii
import json
import random
import resource
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

IDS = range(0x100, 0x110)
# One round of profile 5's counter, so that every second holds the same frames.
CYCLES_A_SECOND = 256
FIRST_SECOND = 1_700_000_000
AWK = ["awk", "{ count[$2]++ } END { for (bus in count) print bus, count[bus] }"]
SOCKETCAN, ETHERNET = 227, 1

# Its microsecond, its ID and its bytes.
Frame = tuple[int, int, bytes]
# From a number of seconds to a file's parts.
Writer = Callable[[int], Iterator[bytes]]


def one_second() -> list[Frame]:
    """Every frame is protected, and the IDs come in a new order in each cycle."""
    noise, frames = random.Random(1), []
    for counter in range(CYCLES_A_SECOND):
        for can_id in noise.sample(IDS, len(IDS)):
            rest = bytes([counter]) + noise.randbytes(5)
            crc = binascii.crc_hqx(rest + struct.pack("<H", can_id), 0xFFFF)
            microsecond = len(frames) * 10**6 // (len(IDS) * CYCLES_A_SECOND)
            frames.append((microsecond, can_id, struct.pack("<H", crc) + rest))
    return frames


FRAMES = one_second()


def text(header: str, line: str, separator: str, first: int = 0, wrap: int = 2**32) -> Writer:
    """In `line`, @ stands for the second."""

    def write(seconds: int) -> Iterator[bytes]:
        yield header.encode()
        lines = "".join(
            line.format(
                us=us, ms=us / 1000, id=can_id, data=data.hex(" ").upper().replace(" ", separator)
            )
            + "\n"
            for us, can_id, data in FRAMES
        )
        for second in range(first, first + seconds):
            yield lines.replace("@", str(second % wrap)).encode()

    return write


def socketcan(can_id: int, data: bytes) -> bytes:
    return struct.pack(">IB3x", can_id, len(data)) + data


def someip(can_id: int, data: bytes) -> bytes:
    return struct.pack(">HHII4B", 1, 0x8000 + can_id, 8 + len(data), 0, 1, 1, 2, 0) + data


def ip(protocol: int, payload: bytes) -> bytes:
    return (
        struct.pack(">12xHHH4xBB2xII", 0x800, 0x4500, 20 + len(payload), 64, protocol, 1, 2)
        + payload
    )


def over_udp(can_id: int, data: bytes) -> bytes:
    return ip(17, struct.pack(">HHH2x", 30501, 40000, 32) + someip(can_id, data))


def pcap_header(link_type: int) -> bytes:
    return struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 65535, link_type)


def pcap(link_type: int, packet: Callable[[int, bytes], bytes]) -> Writer:
    def write(seconds: int) -> Iterator[bytes]:
        yield pcap_header(link_type)
        packets = [(us, packet(*frame)) for us, *frame in FRAMES]
        rests = [b""] + [
            struct.pack("<III", us, len(data), len(data)) + data for us, data in packets
        ]
        for second in range(seconds):
            yield struct.pack("<I", second).join(rests)

    return write


def pcap_with_tcp(seconds: int) -> Iterator[bytes]:
    yield pcap_header(ETHERNET)
    before = ip(6, struct.pack(">HH", 30501, 40000) + bytes(40))[:-40]
    afters = [
        (us, struct.pack(">4xBBH4x", 0x50, 0x10, 65535) + someip(*frame)) for us, *frame in FRAMES
    ]
    head = struct.Struct("<4I").pack
    for second in range(seconds):
        yield b"".join(
            head(second, us, 78, 78) + before + (24 * count % 2**32).to_bytes(4, "big") + after
            for count, (us, after) in enumerate(afters, second * len(FRAMES))
        )


def pcapng(seconds: int) -> Iterator[bytes]:
    yield struct.pack("<IIIHHqI", 0x0A0D0D0A, 28, 0x1A2B3C4D, 1, 0, -1, 28)
    yield struct.pack("<IIHxxII", 1, 20, SOCKETCAN, 72, 20)
    pack = struct.Struct("<7I16sI").pack
    packets = [(us, socketcan(*frame)) for us, *frame in FRAMES]
    for start in range(0, seconds * 10**6, 10**6):
        yield b"".join(
            pack(6, 48, 0, *divmod(start + us, 2**32), 16, 16, data, 48) for us, data in packets
        )


def blf(seconds: int) -> Iterator[bytes]:
    yield struct.pack("<4sI136x", b"LOGG", 144)
    pack = struct.Struct("<4sHHIII4xQHBBI8s").pack
    for start in range(0, seconds * 10**6, 10**6):
        objects = b"".join(
            pack(b"LOBJ", 32, 1, 48, 1, 2, (start + us) * 1000, 1, 0, 8, can_id, data)
            for us, can_id, data in FRAMES
        )
        packed = zlib.compress(objects, 1)
        header = struct.pack("<4sHHIIH6xI4x", b"LOBJ", 16, 1, 32 + len(packed), 10, 2, len(objects))
        yield header + packed + bytes(len(packed) % 4)


FORMATS: dict[str, Writer] = {
    "candump log": text("", "(@.{us:06}) can0 {id:03X}#{data}", "", FIRST_SECOND),
    "candump screen": text("", " (@.{us:06})  can0  {id:03X}   [8]  {data}", " ", FIRST_SECOND),
    "Vector ASC": text(
        "base hex  timestamps absolute\n", " @.{us:06} 1  {id:<15X} Rx   d 8 {data}", " "
    ),
    "Vector BLF": blf,
    "PEAK TRC": text(
        ";$FILEVERSION=2.0\n", "      1 @{ms:07.3f} DT     {id:04X} Rx 8  {data}", " "
    ),
    "SavvyCAN CSV": text(
        "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n",
        "@{us:06},{id:08X},false,Rx,0,8,{data},",
        ",",
    ),
    "CANHacker": text(
        "@ TEXT @ 3 @\n", "@,{us:06}\t1\t0004\t{id:03X}\t8\t{data}\t00000000\t", " ", wrap=60
    ),
    "pcap, CAN": pcap(SOCKETCAN, socketcan),
    "pcapng, CAN": pcapng,
    "pcap, SOME/IP on UDP": pcap(ETHERNET, over_udp),
    "pcap, SOME/IP on TCP": pcap_with_tcp,
}


def channel_file(is_someip: bool) -> str:
    common = 'version = 1\n[defaults]\nlength = 8\nprofile = "5"\nperiod_ms = 4\n'
    if is_someip:
        common += 'service_id = 1\nsomeip_coverage = "from_payload"\n'
    key, base = ("method_id", 0x8000) if is_someip else ("can_id", 0)
    return common + "".join(
        f'[[channel]]\nname = "{i:X}"\n{key} = {base + i}\ndata_id = {i}\n' for i in IDS
    )


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str | Path], runs: int, folder: Path) -> tuple[float, float, bytes]:
    """The least processor time of some runs, the memory in MiB, and the output."""
    times, memory = [], folder / "memory"
    for _ in range(runs):
        before = children_seconds()
        # A child of this process would start with its memory, so a small program stands between.
        done = subprocess.run(
            ["time", "-f", "%M", "-o", memory, *command], stdout=subprocess.PIPE, check=True
        )
        times.append(children_seconds() - before)
    return min(times), int(memory.read_text()) / 1024, done.stdout


def main(command: str, sizes: list[int], folder: Path) -> None:
    channels, capture = folder / "bus.toml", folder / "capture"
    for millions in sizes:
        seconds, runs, awk = -(-millions * 10**6 // len(FRAMES)), max(1, 5 // millions), 0.0
        print(f"\ncheck, {seconds * len(FRAMES):,} frames, in processor time")
        for name, write in FORMATS.items():
            channels.write_text(channel_file("SOME/IP" in name))
            with capture.open("wb") as file:
                file.writelines(write(seconds))
            if not awk:
                awk, _, _ = measure([*AWK, capture], runs, folder)
                print(f"  {'awk on the log':22}{awk:7.3f} s")
            taken, mib, output = measure(
                [command, "check", channels, capture, "--json"], runs, folder
            )
            passed = sum(channel["statuses"]["ok"] for channel in json.loads(output)["channels"])
            assert passed == seconds * len(FRAMES), f"{name}: only {passed} frames were ok"
            print(f"  {name:22}{taken:7.3f} s {taken / awk:5.1f} x awk {mib:6.1f} MiB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], [int(size) for size in sys.argv[2:]] or [1, 10], Path(scratch))
