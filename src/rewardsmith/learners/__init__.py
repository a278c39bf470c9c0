"""The built-in learners and their worlds. They know rewards, but nothing of who sets them."""
