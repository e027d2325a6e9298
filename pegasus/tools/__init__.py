"""The functions beneath the commands. Users import them from `pegasus` itself."""
