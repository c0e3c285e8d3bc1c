"""Arrays on a device: their layouts, views and copies."""
