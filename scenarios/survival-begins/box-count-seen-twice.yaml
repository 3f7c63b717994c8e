title: A card that is dealt, played and shown is still one card
# Both copies of H1 and of H2 are in hands from the start. Ann names hers as she plays it, and Bo doesn't.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H1 Z1; takes remover Z7 H4 +4
  - Bo: draws H2 H2 Z1; takes remover Z8 H4 +4
  - Cy: draws H3 Z2 Z2; takes remover Z6 H3 +3
  - round: 1
  - Ann: plays H1; shows H1
  - Bo: shows H2
  - Cy: shows H3; evacuates H1
result: {verdict: legal, finished: false}
