"""What words mean to the memory: folding, search terms, sameness and conflicts."""
