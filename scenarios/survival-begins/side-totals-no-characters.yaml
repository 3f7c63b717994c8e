title: A showdown is decided without the characters
# The quickest way to settle an argument: give only the cards. Humans lead 10 to 8, so Ann didn't win.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: showdown
  players:
    Ann: {table: [H4]}
    Bo: {table: [H6]}
    Cy: {table: [Z8]}
moves:
  - Ann: collects
result: {verdict: illegal, line: 13, rule: one-reward}
