"""What the loss worker runs: a scene through the real loss, and everything drawn from that."""
