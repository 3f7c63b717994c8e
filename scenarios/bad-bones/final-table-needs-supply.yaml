title: A final table must say what is in each survivor's supply
# A trap that isn't on the board may have been lost, so the score hangs on it.
game: bad-bones
players: [Ann, Bo]
position:
  phase: over
  players:
    Ann: {tower: 2, houses: 2}
    Bo: {tower: 0}
result: {verdict: undetermined}
