title: A position can't lack a character while the reward is still to be taken
# The cards are on the table, so no character can have left yet.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: reward
  players:
    Ann: {character: none, table: [H1]}
    Bo: {table: [H2]}
result: {verdict: unreadable, rule: hand-and-character}
