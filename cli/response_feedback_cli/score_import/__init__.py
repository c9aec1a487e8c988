"""Take back a judge's scores: read the file, find each line's answer, and only then write."""
