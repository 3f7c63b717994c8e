title: A position can't have a character worth 1
# That is a slip in the typing, and nobody's foul.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  players:
    Ann: {character: adder Z2 H4 +1}
result: {verdict: unreadable, rule: character-points}
