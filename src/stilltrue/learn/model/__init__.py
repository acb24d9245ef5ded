"""The person's own model as a reader: what it is sent, how it is called, and what is believed of its answer."""
