"""The tests of AMD GPU thread traces, and their writer."""
