"""The tests of AMD NPU scripts and results, and their writer."""
