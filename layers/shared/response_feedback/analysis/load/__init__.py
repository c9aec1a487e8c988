"""Make one relation of the live thumbs and the snapshot."""
