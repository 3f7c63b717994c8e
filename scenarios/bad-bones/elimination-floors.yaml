title: With no floors a player is out, and the march is finished for everybody
# Two skeletons hit Ann's last floor, and the tower stops at 0. Bo still loses his house.
game: bad-bones
players: [Ann, Bo]
position:
  round: 6
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down, L3 b3 right]}
    Bo: {skeletons: [T1 a5 down]}
moves:
  - expect: {players: {Ann: {tower: 0}, Bo: {houses: 4}}}
result: {verdict: legal, finished: true, winners: [Bo], scores: {Ann: null, Bo: 43}}
