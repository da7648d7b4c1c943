"""A torch model of the user's, named by import path."""
