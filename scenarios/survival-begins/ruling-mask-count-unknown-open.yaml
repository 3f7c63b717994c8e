title: Two unknown masks may or may not be worth 3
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
    Cy: {character: peeker Z3 H4 +2, masks: 2, table: [Z8]}
moves:
  - Cy: evacuates H4
result: {verdict: undetermined}
