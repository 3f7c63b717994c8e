"""`referee lsp`: what an editor shows of rulesets and logs while they are typed."""
