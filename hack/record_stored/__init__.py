"""Records what a commit's operator and commands store, as files that every later release is tested against."""
