"""The Model protocol and the models that speak it."""
