title: A position can't have three cards in front of one player
# There is the played card, and one extra at most.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: showdown
  players:
    Ann: {table: [H1, H2, H3]}
result: {verdict: unreadable, rule: cards-in-place}
