title: A move that breaks two rules is refused under the first
# Ann has no dragon left, and c3 is the tower besides.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {supply: []}
moves:
  - Ann: places dragon c3
result: {verdict: illegal, line: 11, rule: trap-from-supply}
