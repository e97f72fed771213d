"""Safe writing, and what a saved pipeline may and must hold."""
