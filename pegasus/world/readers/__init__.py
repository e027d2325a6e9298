"""From a document's nodes to the model. Each reader notes a mistake and goes on, so that all are found at once."""
