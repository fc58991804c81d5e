"""Reading the pages of a WARC archive as a stream, and going on after any damage."""
