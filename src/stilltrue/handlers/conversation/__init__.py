"""What a prompt can ask of the memory itself: to remember, to forget, and the typed commands."""
