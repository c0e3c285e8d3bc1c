"""The benchmark of copies between the host and a device."""
