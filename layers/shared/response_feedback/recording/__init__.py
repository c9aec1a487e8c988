"""What `recorder` accepts from an app, and the rows that it writes."""
