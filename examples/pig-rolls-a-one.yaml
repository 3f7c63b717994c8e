title: A 1 loses the turn's points, but not the banked ones
game: pig.rules
players: [Ann, Bo]
position:
  round: 5
  players:
    Ann: {banked: 45}
    Bo: {banked: 30}
moves:
  - Ann: rolls 6; rolls 1     # holding after the 6 would have won
  - expect: {players: {Ann: {banked: 45, at-stake: 0}}}
  - Bo: rolls 2; holds
result: {verdict: legal, finished: false, scores: {Ann: 45, Bo: 32}}
