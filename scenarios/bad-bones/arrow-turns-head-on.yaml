title: An arrow doesn't turn a skeleton that meets it head-on
# The arrows on c1 and c5 point down, and that on c4 up. Only a skeleton from the side turns.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L2 c2 up, L5 c5 up, L4 c4 down]}
moves:
  - expect: {players: {Ann: {skeletons: [L2 c1 up, L5 c4 up, L4 c5 down]}}}
result: {verdict: legal, finished: false}
