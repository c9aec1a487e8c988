"""Write an answer's rows to the app's table."""
