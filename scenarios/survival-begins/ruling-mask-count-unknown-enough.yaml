title: Any two masks are worth 2 or more
# Masks count by their values here, and the position gives only how many Cy has.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {mask-count: values}
position:
  round: 4
  phase: showdown
  players:
    Ann: {table: [H4]}
    Bo: {table: [H6]}
    Cy: {character: peeker Z2 H4 +2, masks: 2, table: [Z8]}
moves:
  - Cy: evacuates H4
result: {verdict: legal, scores: {Ann: 0, Bo: 0, Cy: 2}}
