title: The others play on, and the neighbours close up
game: conceding
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: hero
  players:
    Ann: {skeletons: [R1 a1 left]}
    Bo: {skeletons: [T1]}
moves:
  - Bo: hero b2; concedes
  - Ann: hero b2
  - Cy: hero b2
  - expect: {players: {Bo: {skeletons: []}, Cy: {cemetery: [R1]}}}
result: {verdict: legal, finished: false, scores: {Ann: 46, Bo: null, Cy: 46}}
