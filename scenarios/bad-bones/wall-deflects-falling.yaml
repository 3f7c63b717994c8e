title: A falling wall swaps right with down, and left with up
# Four skeletons meet it, one from each side. It wears once.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall d4 falling], skeletons: [L4 c4 right, T4 d3 down, R4 e4 left, R5 d5 up]}
moves:
  # R4 and R5 land on the arrows of d3 and c4, and turn again.
  - expect:
      players:
        Ann: {traps: [wall d4 falling damaged], skeletons: [L4 d5 down, T4 e4 right, R4 d3 left, R5 c4 up]}
result: {verdict: legal, finished: false}
