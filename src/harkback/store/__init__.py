"""Where the truth is kept. A store holds no policy."""
