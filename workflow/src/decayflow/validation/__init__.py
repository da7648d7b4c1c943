"""Shows that the tuned chain gives the events that the stock chain gives."""
