title: Surviving the tenth march wins
# The draws of round 10 are left out. The score is 4 + 3 + 15 stars.
game: bad-bones-solo
players: [Ann]
position: {round: 10, phase: hero}
moves:
  - hero b2
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 22}}
