"""Times `nros-safety check` on every capture format, beside one pass of awk over the candump log.

Usage: check.py COMMAND [MILLIONS_OF_FRAMES]...
"""

import binascii
import json
import random
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

CHANNELS = 16
# One round of profile 5's counter, so that every second holds the same frames.
CYCLES_A_SECOND = 256
FIRST_SECOND = 1_700_000_000
RUNS = 5


def one_second():
    """Each frame's microsecond, ID and bytes. Every frame is protected, and the IDs are shuffled."""
    noise, frames = random.Random(1), []
    for counter in range(CYCLES_A_SECOND):
        for can_id in noise.sample(range(0x100, 0x100 + CHANNELS), CHANNELS):
            rest = bytes([counter]) + noise.randbytes(5)
            crc = binascii.crc_hqx(rest + struct.pack("<H", can_id), 0xFFFF)
            microsecond = len(frames) * 1_000_000 // (CHANNELS * CYCLES_A_SECOND)
            frames.append((microsecond, can_id, struct.pack("<H", crc) + rest))
    return frames


FRAMES = one_second()


def text(header, line, second_of=lambda second: second):
    def write(seconds):
        yield header.encode()
        lines = "".join(line(us, can_id, data.hex(" ").upper()) + "\n" for us, can_id, data in FRAMES)
        for second in range(seconds):
            yield lines.replace("@", str(second_of(second))).encode()

    return write


def socketcan(can_id, data):
    return struct.pack(">IB3x", can_id, len(data)) + data


def pcap(seconds):
    yield struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 72, 227)
    rests = [b""] + [struct.pack("<III", us, 16, 16) + socketcan(*frame) for us, *frame in FRAMES]
    for second in range(seconds):
        yield struct.pack("<I", second).join(rests)


def pcapng(seconds):
    yield struct.pack("<IIIHHqI", 0x0A0D0D0A, 28, 0x1A2B3C4D, 1, 0, -1, 28)
    yield struct.pack("<IIHxxII", 1, 20, 227, 72, 20)
    pack, packets = struct.Struct("<7I16sI").pack, [(us, socketcan(*frame)) for us, *frame in FRAMES]
    for start in range(0, seconds * 10**6, 10**6):
        yield b"".join(pack(6, 48, 0, *divmod(start + us, 2**32), 16, 16, data, 48) for us, data in packets)


def blf(seconds):
    yield struct.pack("<4sI136x", b"LOGG", 144)
    pack = struct.Struct("<4sHHIII4xQHBBI8s").pack
    for start in range(0, seconds * 10**6, 10**6):
        objects = b"".join(
            pack(b"LOBJ", 32, 1, 48, 1, 2, (start + us) * 1000, 1, 0, 8, can_id, data) for us, can_id, data in FRAMES
        )
        packed = zlib.compress(objects, 1)
        header = struct.pack("<4sHHIIH6xI4x", b"LOBJ", 16, 1, 32 + len(packed), 10, 2, len(objects))
        yield header + packed + bytes(len(packed) % 4)


FORMATS = {
    "candump log": text("", lambda us, i, d: f"(@.{us:06}) can0 {i:03X}#{d.replace(' ', '')}", FIRST_SECOND.__add__),
    "candump screen": text("", lambda us, i, d: f" (@.{us:06})  can0  {i:03X}   [8]  {d}", FIRST_SECOND.__add__),
    "Vector ASC": text("base hex  timestamps absolute\n", lambda us, i, d: f" @.{us:06} 1  {i:<15X} Rx   d 8 {d}"),
    "Vector BLF": blf,
    "PEAK TRC": text(";$FILEVERSION=2.0\n", lambda us, i, d: f"      1 @{us / 1000:07.3f} DT     {i:04X} Rx 8  {d}"),
    "SavvyCAN CSV": text(
        "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n",
        lambda us, i, d: f"@{us:06},{i:08X},false,Rx,0,8,{d.replace(' ', ',')},",
    ),
    "CANHacker": text(
        "@ TEXT @ 3 @\n", lambda us, i, d: f"@,{us:06}\t1\t0004\t{i:03X}\t8\t{d}\t00000000\t", lambda second: second % 60
    ),
    "pcap": pcap,
    "pcapng": pcapng,
}


def measure(command, folder):
    """The least time of some runs, the most memory in MiB, and the output."""
    times, memory = [], folder / "memory"
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", "-o", memory, *command], stdout=subprocess.PIPE, check=True)
        times.append(time.perf_counter() - start)
    return min(times), int(memory.read_text()) / 1024, done.stdout


def main(command, sizes, folder):
    channels, capture = folder / "bus.toml", folder / "capture"
    tables = (f'[[channel]]\nname = "{i:X}"\ncan_id = {i}\ndata_id = {i}\n' for i in range(0x100, 0x100 + CHANNELS))
    channels.write_text('version = 1\n[defaults]\nlength = 8\nprofile = "5"\nperiod_ms = 4\n' + "".join(tables))
    for millions in sizes:
        seconds, awk = -(-millions * 10**6 // len(FRAMES)), None
        print(f"\ncheck, {seconds * len(FRAMES):,} frames")
        for name, write in FORMATS.items():
            with capture.open("wb") as file:
                file.writelines(write(seconds))
            if awk is None:
                awk, _, _ = measure(["awk", "{n+=NF} END{print n}", capture], folder)
                print(f"  {'awk on the log':16}{awk:7.3f} s")
            taken, mib, output = measure([command, "check", channels, capture, "--json"], folder)
            passed = sum(channel["statuses"]["ok"] for channel in json.loads(output)["channels"])
            assert passed == seconds * len(FRAMES), f"{name}: only {passed} frames were ok"
            print(f"  {name:16}{taken:7.3f} s {taken / awk:5.1f} x awk {mib:6.1f} MiB", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    main(sys.argv[1], [int(size) for size in sys.argv[2:]] or [1, 10], Path(scratch))
