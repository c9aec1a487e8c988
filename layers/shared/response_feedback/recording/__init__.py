"""What an app says of its answers, how their calls are priced, and the rows that it becomes."""
