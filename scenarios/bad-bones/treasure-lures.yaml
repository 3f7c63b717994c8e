title: The treasure outranks an arrow, even when the hero guards it
# L1 stops on c1, whose arrow points down, and faces the treasure instead. T5 stops only diagonal to it.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {hero: d1, traps: [treasure d1], skeletons: [L1 b1 right, R2 e2 left, T5 e1 down, T3]}
moves:
  - expect: {players: {Ann: {skeletons: [L1 c1 right, R2 d2 up, T5 e2 down, T3 c1 right]}}}
result: {verdict: legal, finished: false}
