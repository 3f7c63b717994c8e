"""Replays a log: its entries go in, and events and perhaps a problem come out.

Each module builds on the one before: `stepper` takes one step of the engine, `search` decides where one
move belongs, `placing` plays moves in that order, `plain` plays entries, `supposing` tries the values of
an unknown, `driver` joins those two into a `Replay`, and `outcome` scores it.
"""
