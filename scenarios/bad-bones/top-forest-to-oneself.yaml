title: A player can't send a skeleton to their own cemetery
# It must go to an opponent.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L1 a1 up]}
moves:
  - Ann: sends L1 to Ann
result: {verdict: illegal, line: 11, rule: top-forest}
