from sweeping import cli, in_empty_folder  # noqa: F401 - fixtures
