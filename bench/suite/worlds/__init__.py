"""One world a file, each with its rewards, its learner and the `PROBLEM` that they make."""
