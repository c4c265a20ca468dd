"""Times `nros-safety import` on generated ARXML of several sizes.

Usage: arxml.py COMMAND [MEGABYTES]...
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SIGNALS_A_FRAME = 16
FRAMES_A_MEGABYTE = 78
FRAMES_PER_PROTECTION = 20


def element(tag: str, *content: object) -> str:
    """With a line for each element, as tools write it. `A/B` is one element in another."""
    outer, _, inner = tag.partition("/")
    text = element(inner, *content) if inner else "".join(map(str, content))
    return f"\n            <{outer}>{text}</{outer}>"


def named(tag: str, name: str, *content: str) -> str:
    return element(tag, element("SHORT-NAME", name), *content)


def reference(kind: str, name: str) -> str:
    return f'\n            <{kind}-REF DEST="{kind}">/Vehicle/{name}</{kind}-REF>'


def message(number: int) -> Iterator[str]:
    signals = [f"Signal{number}_{n}" for n in range(SIGNALS_A_FRAME)]
    for name in signals:
        yield named("SYSTEM-SIGNAL", f"Of{name}", element("DESC/L-2", "A value of the vehicle"))
        yield named("I-SIGNAL", name, element("LENGTH", 4), reference("SYSTEM-SIGNAL", f"Of{name}"))
    mappings = (
        named(
            "I-SIGNAL-TO-I-PDU-MAPPING",
            name,
            reference("I-SIGNAL", name),
            element("PACKING-BYTE-ORDER", "MOST-SIGNIFICANT-BYTE-LAST"),
            element("START-POSITION", 4 * place),
        )
        for place, name in enumerate(signals)
    )
    pdu = f"Pdu{number}"
    yield named("I-SIGNAL-I-PDU", pdu, element("I-SIGNAL-TO-PDU-MAPPINGS", *mappings))
    mapping = named("PDU-TO-FRAME-MAPPINGS/PDU-TO-FRAME-MAPPING", pdu, reference("PDU", pdu))
    yield named("CAN-FRAME", f"Frame{number}", element("FRAME-LENGTH", 8), mapping)
    if number % FRAMES_PER_PROTECTION == 0:
        profile = element(
            "END-TO-END-PROFILE",
            element("CATEGORY", "PROFILE_05"),
            element("DATA-IDS/DATA-ID", number % 65536),
            element("DATA-LENGTH", 64),
        )
        entry = "END-TO-END-PROTECTION-I-SIGNAL-I-PDU"
        place = element(f"{entry}S/{entry}", reference("I-SIGNAL-I-PDU", pdu))
        protection = named("END-TO-END-PROTECTIONS/END-TO-END-PROTECTION", pdu, profile, place)
        yield named("END-TO-END-PROTECTION-SET", f"Set{number}", protection)


def system(frames: int) -> Iterator[str]:
    yield "<AUTOSAR><AR-PACKAGES><AR-PACKAGE><SHORT-NAME>Vehicle</SHORT-NAME><ELEMENTS>"
    for number in range(frames):
        yield from message(number)
    triggerings = (
        named(
            "CAN-FRAME-TRIGGERING",
            f"Frame{number}",
            reference("FRAME", f"Frame{number}"),
            element("IDENTIFIER", number),
        )
        for number in range(frames)
    )
    wire = element("FRAME-TRIGGERINGS", *triggerings)
    yield named("CAN-CLUSTER", "Bus", named("PHYSICAL-CHANNELS/CAN-PHYSICAL-CHANNEL", "Wire", wire))
    yield "</ELEMENTS></AR-PACKAGE></AR-PACKAGES></AUTOSAR>"


def main() -> None:
    command, *sizes = sys.argv[1:]
    print("    MB  channels  CPU s  peak MB")
    for megabytes in map(int, sizes or [5, 50, 500]):
        with tempfile.TemporaryDirectory() as folder:
            arxml, out = Path(folder, "system.arxml"), Path(folder, "cars.toml")
            frames = megabytes * FRAMES_A_MEGABYTE
            with arxml.open("w") as file:
                file.writelines(system(frames))
            arguments = [command, "import", str(arxml), "--strict", "--quiet", "--out", str(out)]
            _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, command, arguments), 0)
            assert status == 0
            channels = out.read_text().count("[[channel]]")
            assert channels == len(range(0, frames, FRAMES_PER_PROTECTION))
            size, seconds = arxml.stat().st_size / 1e6, usage.ru_utime + usage.ru_stime
            print(f"{size:6.0f} {channels:9} {seconds:6.2f} {usage.ru_maxrss / 1e3:8.0f}")


main()
