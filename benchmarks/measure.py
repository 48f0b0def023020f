"""Time one command or one call, in a process of its own, and print the seconds and megabytes.

Peak memory is inherited across exec, so a command is started from this small process.
"""

import os
import pickle
import re
import sys
import time


def command(output: str, *arguments: str) -> tuple[float, float]:
    redirection = [(os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)]
    start = time.perf_counter()
    process = os.posix_spawnp(arguments[0], arguments, os.environ, file_actions=redirection)
    _, status, usage = os.wait4(process, 0)
    if status:
        sys.exit(f"failed: {' '.join(arguments)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def call() -> tuple[float, float]:
    """The call comes pickled on standard input. A quick one is timed once it has loaded all."""
    function = pickle.load(sys.stdin.buffer)
    for _ in range(2):
        start = time.perf_counter()
        function()
        if (seconds := time.perf_counter() - start) > 2:
            break
    with open("/proc/self/status") as status:  # noqa: PTH123
        return seconds, int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) / 1024


if __name__ == "__main__":
    print(*(command(*sys.argv[1:]) if sys.argv[1:] else call()))
