"""The tests that span families: the command line, the viewer's queries, and injected failures."""
