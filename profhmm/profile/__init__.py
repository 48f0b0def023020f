"""The match/insert/delete model: build, dynamic programming, align, train."""
