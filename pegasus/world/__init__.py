"""Worlds as designers write them: files -> nodes -> one document -> overrides -> a frozen `World`."""
