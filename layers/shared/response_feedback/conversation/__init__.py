"""Give a user their own thumbs back, on the host's messages or by themselves."""
