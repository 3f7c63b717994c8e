title: A position can't have a lured human
# It may have been meant for 'evacuated' or 'masks'.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  players:
    Ann: {lured: [Z1, H2]}
result: {verdict: unreadable, rule: cards-in-place}
