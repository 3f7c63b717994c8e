title: The heroic win comes when the last skeleton is destroyed
# Nothing is drawn, but the cemetery's T2 still goes to its slot.
game: bad-bones-solo
players: [Ann]
options: {heroic: yes}
position: {round: 10, phase: hero, players: {Ann: {cemetery: [T2]}}}
moves:
  - hero b2
  - expect: {round: 11, players: {Ann: {skeletons: [T2], cemetery: []}}}
  - round: 11
  - hero b1
result: {finished: true, winners: [Ann], scores: {Ann: 22}}
