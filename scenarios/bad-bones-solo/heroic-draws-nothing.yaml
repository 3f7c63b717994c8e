title: For the heroic win, nothing is drawn at the end of the last round
game: bad-bones-solo
players: [Ann]
options: {heroic: yes}
position: {round: 10, phase: hero, players: {Ann: {skeletons: [T2]}}}
moves:
  - hero b2; draws T1 T2 T3
result: {verdict: illegal, rule: draw-three}
