title: With the box listed, a third copy can't be added
# Ann has evacuated one H3, and has just played the other.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: add
  players:
    Ann: {character: adder Z7 H4 +4, evacuated: [H3], table: [H3]}
moves:
  - Ann: adds H3
result: {verdict: illegal, line: 11, rule: box-count}
