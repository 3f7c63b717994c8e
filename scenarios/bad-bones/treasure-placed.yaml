title: Skeletons on the four cells beside a new treasure turn at once
# The one on a1 is only diagonal to it. On Bo's board, a wall turns nobody.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {skeletons: [L1 b1 right, T1 a2 down, T3 c2 down, L3 b3 right, T1 a1 down]}
    Bo: {skeletons: [L1 b1 right]}
moves:
  - Ann: places treasure b2
  - Bo: places wall b2 falling
  - expect:
      phase: march
      players:
        Ann: {skeletons: [L1 b1 down, T1 a2 right, T3 c2 left, L3 b3 up, T1 a1 down]}
        Bo: {skeletons: [L1 b1 right]}
result: {verdict: legal, finished: false}
