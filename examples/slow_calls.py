"""Prints each system call of an Apple trace that took over a millisecond, as it arrives: slow_calls.py < FILE"""

import sys

import tickscope

BSD_CALLS = 0x040C

with tickscope.kdebug.open(sys.stdin.buffer, subclasses=BSD_CALLS) as reader:
    for event in reader.events():
        ticks = event.last.timestamp - event.timestamp if event.last else 0
        nanoseconds = reader.nanoseconds(max(ticks, 0)) or 0
        if nanoseconds > 1_000_000:
            print(f"{nanoseconds / 1e6:.1f} ms  {event.process}  {event.text}", flush=True)
