title: A card that was reshuffled can be drawn only once
# The one discarded H1 goes to Bo. The box's other H1 has been in Ann's hand all along.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H1 Z1; takes remover Z7 H4 +4
  - Bo: draws H2 H2 Z1; takes remover Z8 H4 +4
  - Cy: draws H3 Z2 Z2; takes peeker Z7 H4 +4
  - round: 1
  - Ann: plays H1; draws H3
  - Bo: plays H2; draws Z3
  - Cy: plays H3; draws Z3; evacuates H3
  - round: 2
  - Bo: plays Z1; draws H1
  - Ann: plays Z1; draws H1
result: {verdict: illegal, line: 15, rule: box-count}
