"""What callers give, as paths or as objects, turned into what the stages take."""
