title: A rising wall swaps right with up, and left with down
# Four skeletons meet it, one from each side. It wears once.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall b4 rising], skeletons: [L4 a4 right, T2 b3 down, R4 c4 left, L5 b5 up]}
moves:
  # L4 and L5 land on the arrows of b3 and c4, and turn again.
  - expect:
      players:
        Ann: {traps: [wall b4 rising damaged], skeletons: [L4 b3 right, T2 a4 left, R4 b5 down, L5 c4 up]}
result: {verdict: legal, finished: false}
