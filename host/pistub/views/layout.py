"""The size of the terminal that the views are laid out for."""

LINE_WIDTH = 79  # a terminal of 80 columns may wrap a line that fills it
