"""A live class over HTTP. The browser polls, so any server with the same runs folder can answer."""
