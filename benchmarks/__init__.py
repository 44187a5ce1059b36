"""Speed, memory and accuracy against their targets. docs/performance.md has the method and the figures."""
