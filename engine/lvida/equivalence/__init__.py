"""Markov equivalence classes of MAGs: legality, repair, counting and sampling."""
