"""Snakemake as `profhmm run` starts it: its own command line, less a second's wait at the end."""

import threading

if __name__ == "__main__":
    from snakemake.cli import main

    try:
        main()
    finally:
        # Its rate limiter leaves timers running, and Python would wait for them.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
