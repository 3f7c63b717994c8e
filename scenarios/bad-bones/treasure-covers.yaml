title: The treasure covers the arrow under it
# L2 comes onto c2 from the side, where the arrow would turn it down. It keeps facing right.
game: bad-bones
players: [Ann, Bo]
position:
  round: 4
  phase: march
  players:
    Ann: {hero: a5, traps: [treasure c2], skeletons: [L2 b2 right]}
moves:
  - expect: {players: {Ann: {skeletons: [L2 c2 right]}}}
result: {verdict: legal, finished: false}
