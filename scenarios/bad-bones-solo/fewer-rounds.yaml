title: The option 'rounds' shortens the game
game: bad-bones-solo
players: [Ann]
options: {rounds: 7}
position: {round: 7, phase: hero}
moves:
  - hero b2
result: {finished: true, winners: [Ann]}
