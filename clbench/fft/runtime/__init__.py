"""Programs on a device: building, caching, checking and launching them."""
