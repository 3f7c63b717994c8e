title: A position can't have an evacuated zombie
# It may have been meant for 'lured' or 'masks'.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  players:
    Ann: {evacuated: [H1, Z2]}
result: {verdict: unreadable, rule: cards-in-place}
