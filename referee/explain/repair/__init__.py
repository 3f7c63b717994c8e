"""What would mend a log: another ruling, a value for an unknown, or a single edit. None is ever applied.

`help` makes the report's data. To find a slip, `edits` lists what might have been meant at each decision,
`values` says which values are easily mistaken for which, and `search` tries the edits, using `trials`.
"""
