"""What would mend a log: another ruling, a value for an unknown, or a single edit. None is ever applied.

To find a slip, `survey` replays the log and notes each decision, `edits` lists what might have been meant
there, `values` says which values are easily mistaken for which, and `search` tries the edits.
"""
