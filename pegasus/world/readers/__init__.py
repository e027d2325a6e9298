"""Builds the model from a document's nodes. Each reader notes a mistake and goes on, so all are found at once."""
