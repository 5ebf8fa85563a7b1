"""Groups mentions into places, screens them and locates them."""
