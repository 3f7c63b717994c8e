"""Finding the slip in a log: the single edits that would make all of it hold. None is ever applied.

`survey` replays the log and notes each decision, `edits` lists what might have been meant there,
`values` says which values are easily mistaken for which, and `search` tries the edits, likeliest first.
`whole_line` is the last resort, for a missing line of several moves.
"""
