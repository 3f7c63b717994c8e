"""Replays a log: its entries go in, and events and perhaps a problem come out.

Each module builds on the one before: `stepper` takes one step of the engine, `placing` finds a move its
place in play, `plain` plays entries, `supposing` tries the values of an unknown, `driver` joins those two
into a `Replay`, and `outcome` scores it.
"""
