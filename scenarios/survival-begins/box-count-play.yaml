title: With the box listed, a third copy can't be played
# Ann's hand is unknown, but one Z3 is a mask and the other has been lured.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  players:
    Ann: {character: adder Z7 H4 +4}
    Bo: {masks: [Z3], lured: [Z3]}
moves:
  - Ann: plays Z3
result: {verdict: illegal, line: 12, rule: box-count}
