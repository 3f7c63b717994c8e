title: Once the card is shown, the rest of the hand is known again
# Ann played the Z2 and drew the H4. The extra card came from the deck, and is no part of her hand.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws Z4 Z2 H6
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays ?; draws H4; adds; shows Z2 Z9
  - Bo: shows H3
  - Cy: shows H5
  - Ann: evacuates H5
  - round: 2
  - Ann: plays Z2
result: {verdict: illegal, line: 16, rule: card-in-hand}
