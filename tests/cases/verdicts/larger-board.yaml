title: The forest and the village move with the edges, and the hero starts on the moved tower
game: larger-board.rules
players: [Ann, Bo]
position: {round: 2, phase: march, players: {Ann: {skeletons: [R2, T1 a5 down, T2 b6 down, T4 d3 down, L3 b3 right]}}}
moves:
  - expect: {players: {Ann: {hero: d4, tower: 3, houses: 4, skeletons: [R2 f2 left, T1 a6 down, L3 c3 right]}}}
result: {verdict: legal}
