title: A cell is marked once
# Bo tries the cell that Ann has just marked.
game: tic-tac-toe
players: [Ann, Bo]
moves:
  - Ann: b2
  - Bo: b2
result: {verdict: illegal, line: 7, rule: empty-cell}
