"""The sandbox command. It imports the rest lazily, so that --help is instant."""
