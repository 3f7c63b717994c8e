title: A skeleton in the forest isn't beside the treasure
# L1 waits next to a1, and T1 too. Neither turns to a2 until it has stepped onto the board.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {skeletons: [L1, T1]}
moves:
  - Ann: places treasure a2
  - expect: {phase: march, players: {Ann: {skeletons: [L1, T1]}}}
  - expect: {players: {Ann: {skeletons: [L1 a1 down, T1 a1 down]}}}
result: {verdict: legal, finished: false}
