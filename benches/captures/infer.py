"""Times `nros-safety infer` on simulated captures of several shapes.

Usage: infer.py COMMAND [THOUSANDS_OF_FRAMES]...
"""

import subprocess
import sys
import tempfile
from pathlib import Path

PERIOD_MS = 10
RUNS = 3
CRC_LAST = "checksum = 'crc8'\npolynomial = 0x1D\nchecksum_offset_bits = 56\ncounter_bits = 4"
NIBBLE_SUM = "checksum = 'nibble_sum'\nchecksum_offset_bits = 56\ncounter_bits = 4"
# An unprotected message takes longest, since every layout is tried on it.
UNPROTECTED = "checksum = 'none'\ncounter_bits = 4"
CLASSIC = ["profile = '1'\ndata_id = {n}", CRC_LAST, NIBBLE_SUM] + 3 * [UNPROTECTED]
WIDE = ["profile = '5'\ndata_id = {n}", UNPROTECTED]
CAN = "can_id = {n}\nlength = "
EVENT = "service_id = {n}\nmethod_id = 0x8001\nlength = "
NAMED = [f"profile = '{name}'\ndata_id = {{n}}" for name in (4, 5, 6, 7)]

# The number of messages, their address and length, and their protections in turn.
BUSES = {
    "CAN, 60 IDs": (60, CAN + "8", CLASSIC),
    "CAN, 1,000 IDs": (1000, CAN + "8", CLASSIC),
    "CAN FD, 60 IDs of 32 bytes": (60, CAN + "32", WIDE),
    "CAN FD, 60 IDs of 64 bytes": (60, CAN + "64", WIDE),
    "CAN FD, 500 IDs of 64 bytes": (500, CAN + "64", WIDE),
    "SOME/IP, 60 events of 64 bytes": (60, EVENT + "64", NAMED),
    "SOME/IP, 60 events of 1 KiB": (60, EVENT + "1024", NAMED),
}


def measure(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """The least CPU time of some runs, and the most memory in MiB."""
    report, runs = folder / "time", []
    for _ in range(RUNS):
        subprocess.run(["time", "-f", "%U %S %M", "-o", report, *command], check=True)
        user, system, kib = map(float, report.read_text().split())
        runs.append((user + system, kib / 1024))
    return min(seconds for seconds, _ in runs), max(mib for _, mib in runs)


def main(command: str, sizes: list[int], folder: Path) -> None:
    known, capture, found = folder / "known.toml", folder / "capture", folder / "found.toml"
    for thousands in sizes:
        print(f"\ninfer, {thousands * 1000:,} frames")
        for name, (count, address, protections) in BUSES.items():
            chosen = [protections[n % len(protections)] for n in range(count)]
            tables = (
                f"[[channel]]\nname = 'M{{n}}'\n{address}\n{keys}\n".format(n=n)
                for n, keys in enumerate(chosen, 1)
            )
            known.write_text(f"version = 1\n[defaults]\nperiod_ms = {PERIOD_MS}\n{''.join(tables)}")
            duration = f"{thousands * 1000 * PERIOD_MS / count}ms"
            subprocess.run([command, "simulate", known, "-fd", duration, "-o", capture], check=True)
            seconds, mib = measure([command, "infer", capture, "-fqo", found], folder)
            protected = count - chosen.count(UNPROTECTED)
            result = f"{found.read_text().count('[[channel]]')} of {protected} found"
            print(f"  {name:32}{seconds:6.2f} s {mib:6.1f} MiB  {result}", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    main(sys.argv[1], [int(size) for size in sys.argv[2:]] or [100, 400], Path(scratch))
