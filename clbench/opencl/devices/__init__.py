"""Finding and opening devices, and building programs for them."""
