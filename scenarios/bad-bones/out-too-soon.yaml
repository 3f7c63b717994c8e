title: A position can't have a player who is out and still to place a trap
# The game would have ended with the round before.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  to-move: [Ann]
  players:
    Ann: {tower: 0}
result: {verdict: unreadable, rule: out-too-soon}
