title: The hero slays every skeleton on its new cell
# Both on b2 go to the bag, not to a cemetery. The one on the next cell is untouched.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {skeletons: [T2 b2 down, L2 b2 right, T2 b1 down]}
moves:
  - Ann: hero b2
  - Bo: hero b2
  - expect: {phase: trap, players: {Ann: {skeletons: [T2 b1 down], cemetery: []}, Bo: {cemetery: []}}}
result: {verdict: legal, finished: false}
