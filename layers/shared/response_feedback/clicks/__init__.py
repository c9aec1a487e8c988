"""Put a thumb, withdraw one, or record a signal."""
