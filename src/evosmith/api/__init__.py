"""The verbs: each resolves names and files, runs a job, and writes its report."""
