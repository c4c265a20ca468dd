"""Starts the example programs as separate processes, and ends whatever is left of them."""

import json
import os
import queue
import signal
import socket
import subprocess
import threading
import uuid
from pathlib import Path

import pytest

PATIENCE_SECONDS = 180


class Program:
    def __init__(self, path, arguments):
        # Without this variable the examples stay on loopback.
        environment = {k: v for k, v in os.environ.items() if k != "CYCLONEDDS_URI"}
        self.process = subprocess.Popen(
            [path, *map(str, arguments)], stdout=subprocess.PIPE, text=True, env=environment
        )
        self.lines = []
        self.unread = queue.Queue()
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            self.lines.append(line.rstrip())
            self.unread.put(line)
        self.unread.put(None)

    def wait_for(self, text, times=1):
        while times:
            line = self.unread.get(timeout=PATIENCE_SECONDS)
            assert line is not None, f"ended without printing {text!r}: {self.lines[-5:]}"
            times -= text in line

    def finish(self):
        assert self.process.wait(PATIENCE_SECONDS) == 0
        self.reader.join()
        return self.lines

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)

    def report(self):
        return json.loads(self.finish()[-1])

    def statuses(self):
        return {name: count for name, count in self.report()["statuses"].items() if count}


class Middleware:
    def __init__(self, name):
        self.name = name
        self.programs = []

    def channel(self):
        if self.name == "cyclonedds":
            return f"brake_{uuid.uuid4().hex}"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return f"tcp/127.0.0.1:{probe.getsockname()[1]}"

    def start(self, role, *arguments):
        folder = "tests" if role == "relay" else "c_examples"
        path = Path(os.environ["NROS_SAFETY_BUILD"], folder, f"{self.name}_{role}")
        self.programs.append(Program(path, arguments))
        if role != "talker":
            self.programs[-1].wait_for("listening")
        return self.programs[-1]


@pytest.fixture(params=["zenoh", "cyclonedds"])
def middleware(request):
    chosen = Middleware(request.param)
    yield chosen
    for program in chosen.programs:
        program.process.kill()
        program.process.wait()
        program.reader.join()
