title: A position that leaves a hand out gives it three unknown cards
# Ann may play any card from it, and the one that she draws is known.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: play
  players:
    Ann: {character: adder Z9 H9 +4}
    Bo: {character: remover Z9 H9 +4}
    Cy: {character: peeker Z9 H9 +4}
moves:
  - Ann: plays H1; draws Z7
  - expect: {players: {Ann: {hand: ["?", "?", Z7]}}}
result: {verdict: legal, finished: false}
