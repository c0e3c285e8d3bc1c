"""The one place that says who is faster. It gives typed data, which `report` puts in words."""
