"""From cards to chunks of simulated events."""
