"""Prints the stall cycles of a thread trace by instruction category, in flat memory: stalls_by_category.py PATH"""

import sys
from collections import Counter

import tickscope

stalls: Counter[str] = Counter()
for batch in tickscope.open(sys.argv[1]).batches("records"):
    for category in set(batch["category"]):
        stalls[category] += int(batch["stall"][batch["category"] == category].sum())
for category, cycles in stalls.most_common():
    print(f"{category:8} {cycles:,}")
