"""What markup means to a reader. Each module brings the many forms of one kind of markup to one."""
