title: With no houses a player is out, and the last draws may be written or not
# Two skeletons reach Ann's last house, and the village stops at 0. Only Bo's draws are in the log.
game: bad-bones
players: [Ann, Bo]
position:
  round: 6
  phase: march
  players:
    Ann: {houses: 1, skeletons: [T1 a5 down, T5 e5 down]}
moves:
  - Bo: draws T1 T2 T3
  - expect: {players: {Ann: {houses: 0}}}
result: {verdict: legal, finished: true, winners: [Bo], scores: {Ann: null, Bo: 46}}
