title: The box has two H9s, so a third is refused
# Without a listed box this log would be legal.
game: my-box
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H9 H9 Z1
  - Bo: draws H9 Z2 Z3
result: {verdict: illegal, line: 7, rule: box-count}
