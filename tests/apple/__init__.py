"""The tests of Apple traces, and their writer."""
