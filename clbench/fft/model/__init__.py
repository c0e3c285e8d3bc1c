"""The plain data that planning and code generation work on."""
