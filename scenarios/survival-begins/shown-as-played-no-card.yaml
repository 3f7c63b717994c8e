title: A player whose card was removed has no showdown line
# Not even an empty one: the step is only for players with a card on the table.
game: survival-begins
players: [Ann, Bo, Cy]
position: {round: 2, phase: showdown, players: {Bo: {table: [H6]}, Cy: {table: [Z8]}}}
moves:
  - Ann: shows
result: {verdict: illegal, line: 7, rule: shown-as-played}
