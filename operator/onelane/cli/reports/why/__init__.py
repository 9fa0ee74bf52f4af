"""`why` gathers the facts, finds the first real cause, tells of it, and offers a step."""
