title: Each sorted pile has its own characters, four of them
# The fifth character worth 3 is in the mixed pile.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 5
  phase: recruit
  used-characters: [adder Z4 H3 +3, remover Z4 H3 +3, remover Z5 H3 +3, adder Z1 H2 +2, remover Z1 H2 +2, remover Z2 H2 +2]
  recruits-taken:
    +2: [adder Z1 H2 +2, remover Z1 H2 +2, remover Z2 H2 +2]
    +3: [adder Z4 H3 +3, remover Z4 H3 +3, remover Z5 H3 +3]
  players:
    Ann: {character: none}
    Bo: {character: none}
    Cy: {character: none}
moves:
  - Ann: picks +3; takes remover Z6 H3 +3
  - Bo: picks +2; takes remover Z3 H2 +2
  - Cy: picks +3
result: {verdict: illegal, line: 19, rule: character-pile}
