"""Many runs of one small, smooth scene at once: built as one World, and stepped side by side in vector lanes."""
