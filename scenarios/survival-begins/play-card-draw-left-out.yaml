title: A draw that the log leaves out still happens
# Ann and Cy each play a card, and draw one that only they see. So each may play a new card in round 2.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: play
  players:
    Ann: {character: adder Z9 H9 +4, hand: [H1, H1, H1]}
    Bo: {character: remover Z9 H9 +4}
    Cy: {character: peeker Z9 H9 +4, hand: [H2, H2, H2]}
moves:
  - Ann: plays H1
  - Cy: plays H2
  - Bo: shows H3; evacuates H3
  - round: 2
  - Ann: plays Z7
  - Cy: plays Z8
result: {verdict: legal, finished: false}
