"""Labs: finding, copying and building them."""
