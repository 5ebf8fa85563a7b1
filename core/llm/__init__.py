"""Language models: the client, the prompts, and the methods that use them."""
