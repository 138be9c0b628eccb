"""`rpi stack`: walk.py finds the frames, and diagram.py draws them."""
